mod common;

fn main() {
    common::for_each_file(|data, sum| {
        sum.bytes(&miniz_oxide::inflate::decompress_to_vec_zlib(data).unwrap());
    });
}
