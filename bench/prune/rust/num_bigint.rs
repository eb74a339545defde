mod common;

use num_bigint::BigUint;

fn main() {
    common::for_each_file(|data, sum| {
        let number = |bytes| BigUint::from_bytes_le(&data[..bytes]);
        let (large, small) = (number(20_000), number(256));
        let product = &large * (&large + &small);
        sum.bytes(&(&product / number(9_000)).to_bytes_le());
        sum.bytes(&product.sqrt().to_bytes_le());
        sum.bytes(large.to_string().as_bytes());
        let modulus = number(257) | BigUint::from(1u8);
        sum.bytes(&small.modpow(&number(255), &modulus).to_bytes_le());
    });
}
