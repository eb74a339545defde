mod common;

use lewton::inside_ogg::OggStreamReader;

fn main() {
    common::for_each_file(|data, sum| {
        let mut reader = OggStreamReader::new(std::io::Cursor::new(data)).unwrap();
        while let Some(samples) = reader.read_dec_packet_itl().unwrap() {
            samples.iter().for_each(|&sample| sum.word(sample as u64));
        }
    });
}
