mod common;

fn main() {
    common::for_each_file(|data, sum| {
        let text = String::from_utf8_lossy(data);
        for (line, next) in text.lines().zip(text.lines().skip(1)) {
            sum.word(strsim::levenshtein(line, next) as u64);
            sum.word(strsim::osa_distance(line, next) as u64);
            sum.word(strsim::damerau_levenshtein(line, next) as u64);
            sum.word(strsim::jaro_winkler(line, next).to_bits());
        }
    });
}
