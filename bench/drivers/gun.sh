cat text.gz noise.gz empty.gz named.gz > several.gz
for file in text.gz noise.gz named.gz several.gz text.Z noise.Z; do
  program -t $file
  program < $file | cksum
done
program several.gz
cksum several
cp text.Z old.Z
program old.Z
cksum old
program -h
for file in cut.gz wrong_sum.gz text absent.gz; do
  program -t $file || echo "status $?"
done
program text || echo "status $?"
