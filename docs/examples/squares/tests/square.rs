//! The form, its IR and its pass.

use nanopass::interpret::{Datum, run};
use nanopass::{Span, text};
use nanoshade_extension_example::{WithSquares, expand_squares};
use nanoshade_ir::irs::Source;

const TEXT: &str = "nanoshade-ir 1 WithSquares (compute)

function @main() -> f32 entry {
  %0: f32 = constant 1.5
  %1: f32 = square %0
  yield %1
}
";

#[test]
fn the_form_parses_prints_and_runs() {
    let module = text::parse::<WithSquares>(TEXT, Span(1)).unwrap();
    assert_eq!(module.to_string(), TEXT);
    assert_eq!(run(&module, &mut ()).unwrap(), [Datum::word(2.25f32.to_bits())]);
}

#[test]
fn the_pass_removes_the_form_and_keeps_the_result() {
    let lowered = expand_squares().run(text::parse(TEXT, Span(1)).unwrap()).unwrap();
    assert_eq!(
        lowered.to_string(),
        TEXT.replace("WithSquares", "Source").replace("square %0", "mul [%0, %0]")
    );
    assert_eq!(run(&lowered, &mut ()).unwrap(), [Datum::word(2.25f32.to_bits())]);
}

#[test]
fn the_typing_rule_guards_the_parser() {
    let error =
        text::parse::<WithSquares>(&TEXT.replace(": f32 = constant 1.5", " = constant 2"), Span(1))
            .unwrap_err();
    assert_eq!(error.message, "ill-formed WithSquares: `square`: expected a float");
}

#[test]
fn the_stock_irs_do_not_have_the_form() {
    let error = text::parse::<Source>(&TEXT.replace("WithSquares", "Source"), Span(1)).unwrap_err();
    assert_eq!(error.message, "the IR `Source` has no form `square`");
}
