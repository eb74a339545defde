for file in text.gz noise.gz empty.gz named.gz; do
  program $file text noise
  program -1 $file < text
  program -9 $file empty absent
  cksum $file
  gzip -dc $file | cksum
done
program
for file in cut.gz wrong_sum.gz text absent.gz; do
  refused program $file text
done
