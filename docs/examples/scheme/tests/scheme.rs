//! The reader, and each pass's property.

use nanopass::{Program, Span, check, text};
use nanopass_scheme::Object::{False, Integer, True};
use nanopass_scheme::{evaluate, passes, read};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

#[test]
fn programs_have_the_values_that_scheme_gives_them() {
    let parity = "(define (even n) (or (= n 0) (odd (- n 1)))) (define (odd n) (not (even n)))";
    for (source, value) in [
        ("(and)", True),
        ("(or)", False),
        ("(and 1 0)", Integer(0)),
        ("(or #f 2 (+ #t))", Integer(2)),
        ("(when #f 1)", False),
        ("(- 10 1 2)", Integer(7)),
        ("(* (- 3) (*))", Integer(-3)),
        ("(let ((x 1)) (let ((x 2) (y x)) (+ x y)))", Integer(3)),
        (&format!("{parity} (even 7)"), False),
    ] {
        let module = read(source).unwrap();
        assert_eq!(evaluate(&module), Ok(value), "{source}");
        assert_eq!(evaluate(&passes().run(module).unwrap()), Ok(value), "{source}");
    }
}

#[test]
fn a_mistake_is_an_error_at_its_place() {
    for (source, at) in
        [("(+ 1 x)", 6), ("(not (if 1))", 6), ("(+ (", 4), ("1 )", 3), (&"(".repeat(999), 101)]
    {
        assert_eq!(read(source).unwrap_err().span, Span(at), "{source}");
    }
}

fn expressions() -> impl Strategy<Value = String> {
    "#t|#f|x|-?[0-3]".prop_recursive(5, 40, 3, |inner| {
        let applied = |head: &'static str, count| {
            (head, prop::collection::vec(inner.clone(), count))
                .prop_map(|(head, operands)| format!("({head} {})", operands.join(" ")))
        };
        prop_oneof![
            applied("and|or", 0..4),
            applied("not", 1..2),
            applied("when|<|=", 2..3),
            applied("if", 3..4),
            applied("[-+*]", 1..4)
        ]
    })
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(0), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn each_pass_keeps_the_value_and_its_text_parses_back(body in expressions()) {
        let mut program: Box<dyn Program> = Box::new(read(&format!("(define (f x) {body}) (f 2)")).unwrap());
        let value = evaluate(&*program);
        for step in passes().steps() {
            program = step.run(program).unwrap();
            check(&*program).unwrap();
            prop_assert_eq!(&evaluate(&*program), &value, "{}", step.name);
            let printed = text::print(&*program);
            prop_assert_eq!(text::print(&*step.to.parse(&printed, Span(1)).unwrap()), printed);
        }
    }
}
