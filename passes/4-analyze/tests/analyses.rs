//! Each analysis, on small programs.

use nanopass::{Access, Ir};
use nanoshade_analyze::*;
use nanoshade_ir::irs::{JumplessSsa, PlainLoops, Source, Ssa};
use nanoshade_ir::prelude::*;

fn parse<I: Ir>(body: &str) -> Module<I> {
    let text = format!(
        "nanoshade-ir 1 {} (fragment)
        $in = varying in, i32, (location(0), decorations=[flat])
        $out = varying out, i32, (location(0))
        function @main() entry {{
          %zero = constant 0  %one = constant 1  %n = load $in  %c = lt [%n, %one]
          {body}
        }}",
        I::NAME
    );
    nanopass::text::parse(&text, Span(1)).unwrap()
}

/// The instructions with a mnemonic, in order.
fn all(p: &dyn Program, mnemonic: &str) -> Vec<Inst> {
    let mut found = Vec::new();
    p.walk(p.function(p.entry()).body, &mut |inst| {
        found.extend((p.op(inst).mnemonic() == mnemonic).then_some(inst));
    });
    found
}

/// Whether each store to `$x` may be read. `SET` stores to it, and `GET` loads it.
fn live_stores(body: &str) -> Vec<bool> {
    let mut body = body.replace("SET", "store $x, %one\n");
    for number in 0..body.matches("GET").count() {
        body = body.replacen("GET", &format!("%got{number} = load $x\n"), 1);
    }
    let body = format!("$x = local i32\n{body}");
    let module = match body.contains("loop ") {
        true => parse::<PlainLoops>(&body).boxed(),
        false => parse::<Source>(&body).boxed(),
    };
    let (liveness, x) = (Liveness::of(&*module), module.function(module.entry()).locals[0]);
    all(&*module, "store").into_iter().map(|store| liveness.is_live_after(store, x)).collect()
}

#[test]
fn liveness_follows_branches() {
    assert_eq!(live_stores("SET if %c then { SET } GET SET"), [true, true, false]);
    assert_eq!(live_stores("SET if %c then { SET } otherwise { SET } GET"), [false, true, true]);
    assert_eq!(live_stores("if %c then { SET return [] } GET"), [false]);
    assert_eq!(live_stores("SET forget $x GET"), [false]);
}

#[test]
fn liveness_follows_loops_and_jumps() {
    assert_eq!(live_stores("for condition { yield %c } body { GET SET }"), [true]);
    assert_eq!(live_stores("loop body { GET SET break }"), [false]);
    assert_eq!(live_stores("loop body { SET if %c then { break } SET } GET"), [true, false]);
    assert_eq!(
        live_stores("loop body { SET if %c then { continue } SET } continuing { GET }"),
        [true, true]
    );
    assert_eq!(live_stores("SET for condition { yield %c } body { SET } GET"), [true, true]);
    assert_eq!(live_stores("SET do_while body { SET } condition { yield %c } GET"), [false, true]);
    assert_eq!(live_stores("SET if %c then { loop body { GET } }"), [true]);
}

#[test]
fn liveness_follows_switches() {
    let switch = |last: &str| {
        format!("SET switch %n, [([0] body {{ SET }}), ({last} body {{ SET break }})] GET")
    };
    assert_eq!(live_stores(&switch("[1]")), [true, false, true]);
    assert_eq!(live_stores(&switch("[], default")), [false, false, true]);
}

#[test]
fn a_local_past_the_last_bit_is_live_if_it_is_read_at_all() {
    let locals: String =
        (0..130).map(|n| format!("$v{n} = local i32 %v{n} = load $v{n}\n")).collect();
    assert_eq!(live_stores(&format!("{locals} GET SET")), [true]);
    assert_eq!(live_stores(&format!("{locals} SET")), [false]);
}

const NESTED: &str = "
    %early = neg [%n]  %late = neg [%one]
    for condition { yield %c } body {
      %inner = add [%early, %early]
      if %c then { store $out, %inner }
      %after = sub [%n, %n]
    }
    %last = mul [%late, %late]";

#[test]
fn uses_and_dominance_see_through_blocks() {
    let module = parse::<Source>(NESTED);
    let [neg, add, store, sub, mul, branch, repeat] =
        ["neg", "add", "store", "sub", "mul", "if", "for"].map(|name| all(&module, name)[0]);
    let (uses, tree) = (Uses::of(&module), Dominance::of(&module));
    let users = |inst| uses.users(module.result(inst, 0).unwrap());
    assert_eq!(users(neg), [add.into(), add.into()]);
    assert_eq!(users(all(&module, "lt")[0]), [module.blocks_of(repeat)[0].into(), branch.into()]);
    assert_eq!(users(mul), []);
    let dominated = |first| [neg, add, store, sub, mul].map(|later| tree.dominates(first, later));
    assert_eq!(dominated(add), [false, true, true, true, false]);
    assert_eq!(dominated(store), [false, false, true, false, false]);
    assert_eq!(dominated(repeat), [false, true, true, true, true]);
    assert_eq!(tree.before_both(sub.into(), store.into()), Some(branch.into()));
    assert_eq!([tree.depth(tree.block(store)), tree.loops(tree.block(store))], [2, 1]);
}

#[test]
fn a_value_that_a_loop_uses_lives_through_it() {
    let module = parse::<Source>(NESTED);
    let tree = Dominance::of(&module);
    let (ranges, first) = (LiveRanges::of(&module, &tree), |name| all(&module, name)[0]);
    let live_after = |made: Inst| {
        let range = ranges.range(module.result(made, 0).unwrap());
        ["add", "store", "sub", "mul"].map(|name| range.contains(&tree.position(first(name))))
    };
    assert_eq!(live_after(first("neg")), [true, true, true, false]);
    assert_eq!(live_after(first("add")), [true, false, false, false]);
    assert_eq!(live_after(first("sub")), [false; 4]);
}

#[test]
fn effects_include_those_of_nested_blocks() {
    let module = parse::<Source>(NESTED);
    let effects = NestedEffects::of(&module);
    let [branch, repeat] = ["if", "for"].map(|name| effects.get(all(&module, name)[0]));
    assert_eq!(branch, nanopass::Effects::writes(module.globals()[1].into()));
    assert_eq!(
        (repeat.writes, repeat.reads, repeat.steers),
        (branch.writes, Access::Nothing, true)
    );
}

fn rounds(limit: &str, body: &str, step: &str) -> Option<usize> {
    let module = parse::<Ssa>(&format!(
        "%limit = {limit}
        loop_phi initial=[%zero] body(%i: i32) {{
          {body}
          %more = lt [%i, %limit]
          if_phi %more otherwise {{ break_with [] }}
          yield %i
        }} continuing(%j: i32) {{ %next = add [%j, {step}]  yield %next }}"
    ));
    most_rounds(&module, all(&module, "loop_phi")[0], 1000)
}

#[test]
fn a_bound_needs_a_counter_that_every_path_agrees_on() {
    assert_eq!(rounds("constant 3", "", "%one"), Some(4));
    assert_eq!(rounds("constant 3", "if_phi %c then { break_with [] }", "%one"), Some(4));
    assert_eq!(rounds("constant 3", "", "%zero"), None);
    assert_eq!(rounds("constant 3", "", "%n"), None);
    assert_eq!(rounds("load $in", "", "%one"), None);
    assert_eq!(rounds("constant 3000", "", "%one"), None);
    assert_eq!(rounds("constant 3", "if_phi %c then { continue_with [%i] }", "%one"), None);
    let switch = "switch_phi %n, [([0] body { continue_with [%i] })]";
    assert_eq!(rounds("constant 3", switch, "%one"), None);
}

#[test]
fn a_loop_with_no_jumps_has_a_bound_too() {
    let module = parse::<JumplessSsa>(
        "%ten = constant 10
        %end = until_phi initial=[%one] body(%i: i32) {
          %done = gt [%i, %ten]  yield %done, %i
        } continuing(%j: i32) { %next = add [%j, %j]  yield %next }",
    );
    assert_eq!(most_rounds(&module, all(&module, "until_phi")[0], 1000), Some(5));
}
