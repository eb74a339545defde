; For the pass that names this file alone: each dead() goes, and each live() stays.
declare void @dead() noreturn
declare void @live() noreturn
declare i1 @more()

define void @flag_rules_out_wrapping(i8 %x, i8 %y) {
  %sum = add nuw i8 %x, %y
  %wrapped = icmp ult i8 %sum, %x
  br i1 %wrapped, label %fail, label %end
fail:
  call void @dead()
  unreachable
end:
  ret void
}

define void @signed_flag_says_nothing_of_unsigned(i8 %x) {
  %sum = add nsw i8 %x, 1
  %wrapped = icmp ult i8 %sum, %x
  br i1 %wrapped, label %fail, label %end
fail:
  call void @live()
  unreachable
end:
  ret void
}

define i8 @unused_poison_says_nothing_of_operands(i8 %x) {
  %sum = add nuw i8 %x, 1
  %largest = icmp eq i8 %x, -1
  br i1 %largest, label %fail, label %end
fail:
  call void @live()
  unreachable
end:
  ret i8 %sum
}

define void @frozen_poison_is_any_value(i8 noundef %x) {
  %sum = add nuw i8 %x, 1
  %frozen = freeze i8 %sum
  %zero = icmp eq i8 %frozen, 0
  br i1 %zero, label %fail, label %end
fail:
  call void @live()
  unreachable
end:
  ret void
}

define void @two_freezes_may_differ(i8 %x) {
  %one = freeze i8 %x
  %two = freeze i8 %x
  %differ = icmp ult i8 %one, %two
  br i1 %differ, label %fail, label %end
fail:
  call void @live()
  unreachable
end:
  ret void
}

define void @freezes_of_a_defined_value_agree(i8 noundef %x) {
  %one = freeze i8 %x
  %two = freeze i8 %x
  %differ = icmp ult i8 %one, %two
  br i1 %differ, label %fail, label %end
fail:
  call void @dead()
  unreachable
end:
  ret void
}

define void @frozen_undef_escapes_its_phi(i1 %set) {
entry:
  br i1 %set, label %known, label %merge
known:
  br label %merge
merge:
  %x = phi i8 [ undef, %entry ], [ 3, %known ]
  %frozen = freeze i8 %x
  %large = icmp ugt i8 %frozen, 3
  br i1 %large, label %fail, label %end
fail:
  call void @live()
  unreachable
end:
  ret void
}

define void @a_select_hides_poison(i8 %x) {
  %largest = icmp eq i8 %x, -1
  %sum = add nuw i8 %x, 1
  %small = icmp ult i8 %sum, 1
  %either = select i1 %largest, i1 true, i1 %small
  br i1 %either, label %fail, label %end
fail:
  call void @live()
  unreachable
end:
  ret void
}

define void @a_loop_may_carry_poison(i8 %start) {
entry:
  br label %loop
loop:
  %unused = phi i8 [ 0, %entry ], [ %bigger, %again ]
  %round = phi i16 [ 0, %entry ], [ %later, %again ]
  %late = icmp ugt i16 %round, 300
  br i1 %late, label %fail, label %again
again:
  %bigger = add nuw i8 %unused, 1
  %later = add i16 %round, 1
  %goes_on = call i1 @more()
  br i1 %goes_on, label %loop, label %after
after:
  %beyond = icmp ult i8 %unused, %start
  br i1 %beyond, label %end, label %fail
fail:
  call void @live()
  unreachable
end:
  ret void
}
