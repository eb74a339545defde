//! What the drivers share. Each prints a checksum of everything that its crate computed.
#![allow(dead_code)]

use std::hint::black_box;

extern "C" {
    fn mallopt(option: i32, value: i32) -> i32;
}

/// Keeps freed memory in the process, so that the time is the crate's and not page faults.
fn keep_heap() {
    const M_TRIM_THRESHOLD: i32 = -1;
    const M_MMAP_MAX: i32 = -4;
    unsafe {
        mallopt(M_MMAP_MAX, 0);
        mallopt(M_TRIM_THRESHOLD, 1 << 30);
    }
}

#[derive(Default)]
pub struct Sum(u64);

impl Sum {
    pub fn word(&mut self, word: u64) {
        self.0 = self.0.rotate_left(7).wrapping_add(word);
    }

    pub fn bytes(&mut self, bytes: &[u8]) {
        let (words, rest) = bytes.as_chunks();
        words.iter().for_each(|word| self.word(u64::from_le_bytes(*word)));
        rest.iter().for_each(|&byte| self.word(byte.into()));
    }
}

/// The arguments are a number of rounds, and the files to work on in each.
pub fn for_each_file(work: fn(&[u8], &mut Sum)) {
    keep_heap();
    let mut arguments = std::env::args().skip(1);
    let rounds: u32 = arguments.next().unwrap().parse().unwrap();
    for path in arguments {
        let data = std::fs::read(path).unwrap();
        let mut sum = Sum::default();
        for _ in 0..rounds {
            black_box(work)(&data, &mut sum);
        }
        println!("{:016x}", sum.0);
    }
}
