for first in text.gz noise.gz empty.gz named.gz; do
  program $first named.gz empty.gz text.gz noise.gz short*.gz > joined.gz
  cksum joined.gz
  gzip -dc joined.gz | cksum
done
program
for file in cut.gz text absent.gz; do
  refused program text.gz $file
done
