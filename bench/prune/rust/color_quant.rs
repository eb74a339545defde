mod common;

fn main() {
    common::for_each_file(|data, sum| {
        // The pixels of a PPM file follow three lines.
        let rgb = data.splitn(4, |&byte| byte == b'\n').last().unwrap();
        let rgba: Vec<_> = rgb.as_chunks().0.iter().map(|&[r, g, b]| [r, g, b, 255]).collect();
        let palette = color_quant::NeuQuant::new(10, 256, rgba.as_flattened());
        sum.bytes(&palette.color_map_rgb());
        rgba.iter().for_each(|pixel| sum.word(palette.index_of(pixel) as u64));
    });
}
