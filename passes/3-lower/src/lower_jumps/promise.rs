//! A loop gets at most one flag of each kind, and none that it does not need.

use nanoshade_ir::prelude::*;
use std::collections::BTreeMap;

type Kept = Result<(), String>;

pub fn check(before: &dyn Program, after: &dyn Program) -> Kept {
    // A source variable of the same name could not be told from a flag.
    if before.variables().any(|var| jump_value(before, var).is_some()) {
        return Ok(());
    }
    after.functions().try_for_each(|(_, function)| flags_of_loops(after, function.body))
}

/// What a jump writes to a flag.
fn jump_value(p: &dyn Program, var: Var) -> Option<bool> {
    [("break_flag", true), ("execute_flag", false)]
        .into_iter()
        .find(|(name, _)| *name == &**p.name(var))
        .map(|(_, value)| value)
}

#[derive(Default)]
struct Flag {
    tests: usize,
    /// The blocks in which a jump writes it.
    jumps: Vec<Block>,
}

fn flags_of_loops(p: &dyn Program, body: Block) -> Kept {
    let mut result = Ok(());
    p.walk(body, &mut |inst| {
        if let (Some(form), Ok(())) = (p.op(inst).to::<Until>(), &result) {
            result = flags_of_loop(p, form);
        }
    });
    result
}

fn flags_of_loop(p: &dyn Program, &Until { body, continuing, .. }: &Until) -> Kept {
    let mut flags = BTreeMap::new();
    [body, continuing].into_iter().for_each(|block| find_flags(p, block, &mut flags));
    // The body ends by loading its break flag. A lone jump in what comes just before needs none.
    let last =
        p.block(body).insts.iter().rev().nth(1).filter(|&&inst| p.op(inst).to::<Until>().is_none());
    let at_end = |block: Block| {
        block == body || last.is_some_and(|&inst| p.blocks_of(inst).contains(&block))
    };
    for (&var, Flag { tests, jumps }) in &flags {
        let name = p.name(var);
        if flags.keys().any(|&other| other != var && p.name(other) == name) {
            return Err(format!("a loop has more than one `{name}`"));
        }
        let only_exits = jump_value(p, var) == Some(true)
            && *tests == 1
            && matches!(jumps[..], [only] if at_end(only));
        if *tests == 0 || jumps.is_empty() || only_exits {
            return Err(format!("a loop does not need its `{name}`"));
        }
    }
    Ok(())
}

/// The flags that a block tests or jumps by, leaving out those of the loops inside it.
fn find_flags(p: &dyn Program, block: Block, flags: &mut BTreeMap<Var, Flag>) {
    let is_loop = |inst: Inst| p.op(inst).to::<Until>().is_some();
    for &inst in p.block(block).insts.iter().filter(|&&inst| !is_loop(inst)) {
        let tested = p.op(inst).to::<Load>().and_then(|load| load.place.as_var());
        if let Some(var) = tested.filter(|&var| jump_value(p, var).is_some()) {
            flags.entry(var).or_default().tests += 1;
        } else if let Some(&Store { place, value }) = p.op(inst).to()
            && let Some(var) = place.as_var().filter(|&var| {
                jump_value(p, var).is_some_and(|jump| p.literal(value) == Some(Literal::Bool(jump)))
            })
        {
            flags.entry(var).or_default().jumps.push(block);
        }
        p.blocks_of(inst).into_iter().for_each(|inner| find_flags(p, inner, flags));
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::support::program;

    fn flags(body: &str) -> Kept {
        let code = format!(
            "$break_flag = local bool\n$break_flag#2 = local bool\n%yes = constant true
            until body {{\n{body}\n%exit = load $break_flag\nyield %exit\n}}"
        );
        check(&program("", ""), &program("", &code))
    }

    #[test]
    fn a_loop_needs_a_break_flag_only_for_a_break_that_skips_something() {
        let jump = "if %yes then {\nstore $break_flag, %yes\n}";
        let needless = Err("a loop does not need its `break_flag`".into());
        assert_eq!(flags(""), needless);
        assert_eq!(flags(jump), needless);
        assert_eq!(flags(&format!("{jump}\n%guard = load $break_flag")), Ok(()));
        let twice = flags(&format!("{jump}\n%guard = load $break_flag#2"));
        assert_eq!(twice, Err("a loop has more than one `break_flag`".into()));
    }
}
