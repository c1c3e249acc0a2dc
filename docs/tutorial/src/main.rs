use my_shade::{bit_counts::count_bits, dead_stores::drop_dead_stores, masks::masks};
use nanoshade::prelude::*;

fn main() -> std::process::ExitCode {
    let extras = Extras::default().with(masks()).with(drop_dead_stores::<Inlined>());
    nanoshade::cli::main(extras.with(count_bits()))
}
