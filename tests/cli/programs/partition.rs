#[no_mangle]
pub fn partition(values: &mut [i32], pivot: i32) -> usize {
    let mut low = 0;
    for at in 0..values.len() {
        if values[at] < pivot {
            values.swap(low, at);
            low += 1;
        }
    }
    low
}
