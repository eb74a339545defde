mod common;

use pulldown_cmark::{html, Options, Parser};

fn main() {
    common::for_each_file(|data, sum| {
        let text = std::str::from_utf8(data).unwrap();
        let mut page = String::new();
        html::push_html(&mut page, Parser::new_ext(text, Options::all()));
        sum.bytes(page.as_bytes());
    });
}
