mod common;

fn main() {
    common::for_each_file(|data, sum| {
        for level in [1, 6] {
            sum.bytes(&miniz_oxide::deflate::compress_to_vec_zlib(data, level));
        }
    });
}
