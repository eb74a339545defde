mod common;

fn main() {
    common::for_each_file(|data, sum| {
        let mut reader = png::Decoder::new(data).read_info().unwrap();
        let mut pixels = vec![0; reader.output_buffer_size()];
        reader.next_frame(&mut pixels).unwrap();
        sum.bytes(&pixels);
    });
}
