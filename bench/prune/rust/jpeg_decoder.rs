mod common;

extern "C" {
    fn sched_getcpu() -> i32;
    fn sched_setaffinity(process: i32, size: usize, cores: *const u64) -> i32;
}

/// The decoder always starts threads. On one core, they are counted exactly and timed steadily.
fn stay_on_this_core() {
    let core = unsafe { sched_getcpu() } as usize;
    let mut cores = [0u64; 16];
    cores[core / 64] = 1 << (core % 64);
    assert_eq!(unsafe { sched_setaffinity(0, size_of_val(&cores), cores.as_ptr()) }, 0);
}

fn main() {
    stay_on_this_core();
    common::for_each_file(|data, sum| {
        sum.bytes(&jpeg_decoder::Decoder::new(data).decode().unwrap());
    });
}
