mod common;

use weezl::{decode::Decoder, encode::Encoder, BitOrder};

fn main() {
    common::for_each_file(|data, sum| {
        let packed = Encoder::new(BitOrder::Lsb, 8).encode(data).unwrap();
        sum.bytes(&packed);
        sum.bytes(&Decoder::new(BitOrder::Lsb, 8).decode(&packed).unwrap());
    });
}
