//! Prints a file that derives from the Rust source: `protocol` for the TypeScript types, `settings` for their table.

fn main() {
    match std::env::args().nth(1).as_deref() {
        Some("protocol") => print!("{}", optimizer::generate_protocol()),
        Some("settings") => print!("{}", settings::format_reference()),
        _ => panic!("usage: generate protocol|settings"),
    }
}
