mod common;

fn main() {
    common::for_each_file(|mut data, sum| {
        let mut unpacked = Vec::new();
        brotli_decompressor::BrotliDecompress(&mut data, &mut unpacked).unwrap();
        sum.bytes(&unpacked);
    });
}
