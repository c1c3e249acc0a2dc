//! The framework, on a language that has nothing to do with shaders.

use nanopass::interpret::*;
use nanopass::*;

#[derive(Form, Clone, PartialEq, Eq, Hash)]
#[form(TypeId)]
struct Int;

impl TypeForm for Int {
    fn bytes(&self, _: &dyn Program) -> u64 {
        4
    }
}

macro_rules! pure_int {
    ($form:ident, |$this:pat_param, $m:pat_param| $eval:expr) => {
        impl Operation for $form {
            fn typing(&self, _: &dyn Program) -> Typing {
                Ok(Typed::new(Int))
            }
            fn effects(&self) -> Effects {
                Effects::PURE
            }
            fn eval(&self, machine: &mut Machine) -> Eval {
                let ($this, $m) = (self, machine);
                Ok($eval)
            }
        }
    };
}

#[derive(Form, Clone, PartialEq, Eq, Hash)]
#[form(Value)]
struct Number {
    value: i32,
    label: Option<Name>,
}
pure_int!(Number, |this, _| Datum::word(this.value as u32).into());

#[derive(Form, Clone, PartialEq, Eq, Hash)]
#[form(Value)]
struct Sum(Values);
pure_int!(Sum, |this, m| Datum::word(
    this.0.iter().fold(0, |sum, &term| m.get(term).first_word().unwrap().wrapping_add(sum))
)
.into());

#[derive(Form, Clone, PartialEq, Eq, Hash)]
#[form(Value)]
struct Double(Value);
pure_int!(Double, |this, m| Datum::word(2 * m.decider(this.0)?).into());

#[derive(Form, Clone, PartialEq, Eq, Hash)]
#[form(Value)]
struct IfZero {
    test: Value,
    then: Block,
    otherwise: Block,
}
pure_int!(IfZero, |this, m| Next::Enter(
    if m.decider(this.test)? == 0 { this.then } else { this.otherwise },
    vec![]
));

#[derive(Form, Clone, PartialEq, Eq, Hash)]
#[form(Value)]
struct Apply(Func, Values);
pure_int!(Apply, |this, m| Next::Call(this.0, m.all(&this.1), vec![]));

ir!(Sugared for (), forms + { Number, Sum, Double, IfZero, Apply }, types + { Int });
ir!(Plain: Sugared, forms - { Double });

#[derive(Default, Pass)]
struct ExpandDoubles;
impl<To: Has<Sum>> Rule<Double, To> for ExpandDoubles {
    fn lower(&mut self, Double(x): Double, b: &mut Lowering<Self, To>) -> Value {
        b.emit(Sum(Values::from_slice(&[x, x])))
    }
}

/// Twice the sum of the numbers up to ten, by recursion.
const TEXT: &str = r#"nanoshade-ir 1 Sugared

function @main() -> int entry {
  %0: int = number 10, label="a \{22}ten\{22} \{e9}"
  %1: int = apply @"sum up", [%0]
  %2: int = double %1
  yield %2
}

function @"sum up"(%3: int) -> int {
  %4: int = if_zero %3 then {
    yield %3
  } otherwise {
    %5: int = number -1
    %6: int = sum [%3, %5]
    %7: int = apply @"sum up", [%6]
    %8: int = sum [%3, %7]
    yield %8
  }
  yield %4
}
"#;

fn parse(text: &str) -> Result<Module<Sugared>> {
    text::parse(text, Span(1))
}

/// The message, and the text that it points at.
fn error(from: &str, to: &str) -> (String, String) {
    let text = TEXT.replacen(from, to, 1);
    let error = parse(&text).unwrap_err();
    (
        error.message,
        text[error.span.0 as usize - 1..].split_whitespace().next().unwrap_or_default().into(),
    )
}

#[test]
fn text_round_trips() {
    assert_eq!(parse(TEXT).unwrap().to_string(), TEXT);
    assert_eq!(parse(&TEXT.replace('\n', " // comment\r\n")).unwrap().to_string(), TEXT);
    assert_eq!(parse(&TEXT.replace('\n', " // comment\r")).unwrap().to_string(), TEXT);
}

#[test]
fn a_pass_changes_its_form_and_carries_the_rest() {
    let source = parse(TEXT).unwrap();
    assert_eq!(run(&source, &mut ()).unwrap(), [Datum::word(110)]);
    let plain = pass!(ExpandDoubles: Sugared => Plain).run(source).unwrap();
    assert_eq!(
        plain.to_string(),
        TEXT.replace("Sugared", "Plain").replace("double %1", "sum [%1, %1]")
    );
    assert_eq!(run(&plain, &mut ()).unwrap(), [Datum::word(110)]);
    assert_eq!(IrInfo::of::<Sugared>().members_not_in(IrInfo::of::<Plain>()), ["Double"]);
}

#[test]
fn dead_code_goes_at_any_depth() {
    let dead = "%a = number 1  %b = if_zero %a then { yield %a } otherwise { yield %a }  %5: int";
    let mut module = parse(&TEXT.replace("%5: int", dead)).unwrap();
    assert_ne!(module.to_string(), TEXT);
    remove_dead_code(&mut module);
    assert_eq!(module.to_string(), TEXT);
}

#[test]
fn the_call_graph_finds_recursion() {
    let module = parse(TEXT).unwrap();
    let (_, callee) = CallGraph::new(&module).callees_first().unwrap_err();
    assert_eq!(&*module.function(callee).name, "sum up");
}

#[test]
fn endless_recursion_is_a_trap() {
    let module = parse(&TEXT.replace("number -1", "number 0")).unwrap();
    assert!(matches!(run(&module, &mut ()), Err(Trap::Limit(_))));
}

#[test]
fn bad_text_gets_an_error_at_its_place() {
    let expect = |from, to, message: &str, at: &str| {
        assert_eq!(error(from, to), (message.into(), at.into()))
    };
    expect("ir 1", "ir 2", "this is IR text of format 2; this release reads format 1", "2");
    expect("double", "triple", "the IR `Sugared` has no form `triple`", "triple");
    expect("double %1", "double %9", "`%9` is not defined", "%9");
    expect("%2: int = double", "%1: int = double", "`%1` is defined twice", "%1:");
    expect(
        "yield %4",
        "%9 = double %8  yield %4",
        "ill-formed Sugared: `double`: an operand is not in scope",
        "double",
    );
    expect(" entry", "", "exactly one function must be marked `entry`", "");
    expect(
        "  yield %2\n",
        "",
        "ill-formed Sugared: `main` does not yield its result types",
        "@main()",
    );
}

#[test]
fn no_prefix_of_a_text_panics() {
    let parsed = (0..TEXT.len()).filter(|&end| parse(&TEXT[..end]).is_ok()).count();
    assert_eq!(parsed, 1, "only the text without its last newline is whole");
}

#[test]
fn nesting_past_the_limit_is_refused() {
    let mut b = Builder::<Plain>::new(());
    let main = b.declare_function("main", &[], &[], &[]);
    b.define(main);
    (0..limits::NESTING).for_each(|_| drop(b.open(&[])));
    assert_eq!(
        b.finish(main).unwrap_err().message,
        "control flow is nested too deeply: the limit is 1000"
    );
}

#[test]
fn a_race_needs_two_threads_one_write_and_no_barrier() {
    let races = |first: fn(&mut Memory, &Address) -> bool,
                 second: fn(&mut Memory, &Address) -> bool,
                 thread,
                 barrier| {
        let mut memory = Memory::default();
        let word = memory.allocate(4).unwrap();
        memory.watch(word.region);
        assert!(first(&mut memory, &word));
        if barrier {
            memory.synchronise();
        }
        memory.thread = thread;
        !second(&mut memory, &word)
    };
    let read = |memory: &mut Memory, at: &Address| memory.read(at, 0..4).is_ok();
    let write = |memory: &mut Memory, at: &Address| memory.write(at, 3..4, 1.into()).is_ok();
    let atomic = |memory: &mut Memory, at: &Address| memory.update(at, 0..4, |old| old).is_ok();
    assert!(
        races(read, write, 1, false)
            && races(write, read, 1, false)
            && races(write, write, 1, false)
    );
    assert!(races(atomic, read, 1, false) && races(write, atomic, 1, false));
    assert!(!races(read, read, 1, false) && !races(atomic, atomic, 1, false));
    assert!(!races(write, write, 0, false) && !races(write, read, 1, true));
}
