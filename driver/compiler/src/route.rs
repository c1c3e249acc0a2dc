//! Which passes lead from an IR to the ones that a user names.

use crate::{Model, Options, Pipeline, Profile, Target};
use nanopass::{AnyStep, Diagnostic, Span};

/// The last pass's IR, and so the back end.
#[derive(Clone, Copy)]
pub enum End {
    SpirV(Pipeline),
    Dxbc(Model),
    Direct3d9(Profile),
}

/// The pipelines that the options allow, the likeliest first.
fn allowed(options: &Options) -> impl Iterator<Item = (End, Vec<AnyStep>)> {
    let ends = match (options.target, options.pipeline) {
        (Target::Dxbc(_, model), _) => vec![End::Dxbc(model)],
        (Target::Direct3d9(profile), _) => vec![End::Direct3d9(profile)],
        (Target::SpirV, Some(chosen)) => vec![End::SpirV(chosen)],
        (Target::SpirV, None) => Pipeline::ALL.map(End::SpirV).into(),
    };
    ends.into_iter().map(|end| match end {
        End::SpirV(stock) => (end, options.extras.steps(stock, options.optimize)),
        End::Dxbc(model) => (end, options.extras.direct3d(model)),
        End::Direct3d9(profile) => (end, options.extras.direct3d_9(profile)),
    })
}

fn refusal(options: &Options, what: String) -> Diagnostic {
    let (chosen, flags) = match (options.target, options.pipeline) {
        (Target::SpirV, None) => ("any pipeline".into(), "-O".into()),
        (Target::SpirV, Some(pipeline)) => (format!("the `{pipeline}` pipeline"), "-O".into()),
        (target, _) => ("its pipeline".into(), format!("--target {target}")),
    };
    Diagnostic::error(
        Span::NONE,
        format!("{what} in {chosen}; `nanoshade passes {flags}` lists them"),
    )
}

/// The first pipeline that has an IR, and the passes that are left of it.
pub fn to_the_end(ir: &str, options: &Options) -> Result<(End, Vec<AnyStep>), Diagnostic> {
    let rest = |(end, mut steps): (End, Vec<AnyStep>)| {
        let has_ir = steps.last().is_some_and(|last| last.to.name == ir)
            || !AnyStep::starting_in(&steps, ir).is_empty();
        has_ir.then(|| (end, steps.split_off(steps.len() - AnyStep::starting_in(&steps, ir).len())))
    };
    let goal =
        if options.target == Target::SpirV { "SPIR-V".into() } else { options.target.to_string() };
    allowed(options)
        .find_map(rest)
        .ok_or_else(|| refusal(options, format!("the IR `{ir}` has no way to {goal}")))
}

/// Each of `passes` in turn, after any lowerings that it needs first.
pub fn through(ir: &str, passes: &[&str], options: &Options) -> Result<Vec<AnyStep>, Diagnostic> {
    let known = options.extras.every_pass();
    // Direct3D's pipeline has no pass that can be left out.
    let mut ladders: Vec<_> = allowed(options)
        .map(|(end, steps)| (steps, options.optimize || !matches!(end, End::SpirV(_))))
        .collect();
    if options.target == Target::SpirV && options.pipeline != Some(Pipeline::Default) {
        ladders.extend([
            (options.extras.straight(), options.optimize),
            (options.extras.direct3d(Model::Sm4), true),
        ]);
    }
    let attempt = |(ladder, is_whole): &(Vec<_>, _)| {
        climb_down(AnyStep::starting_in(ladder, ir), ir, passes, &known, *is_whole)
    };
    let mut attempts: Vec<_> = ladders.iter().map(attempt).collect();
    match attempts.iter().position(Result::is_ok) {
        Some(first) => attempts.swap_remove(first),
        None => attempts.swap_remove(attempts.len() - 1),
    }
    .map_err(|pass| {
        refusal(options, format!("no pass `{pass}` comes at this point after the IR `{ir}`"))
    })
}

/// An optimisation runs at the first rung that it fits, so they can be named in any order.
fn climb_down<'a>(
    ladder: &[AnyStep],
    ir: &str,
    passes: &[&'a str],
    known: &[AnyStep],
    optimize: bool,
) -> Result<Vec<AnyStep>, &'a str> {
    let (mut route, mut rest) = (Vec::<AnyStep>::new(), ladder.iter());
    let mut lowering = || rest.find(|step| optimize || step.from.name != step.to.name);
    for &pass in passes {
        loop {
            let here = route.last().map_or(ir, |step| step.to.name);
            let fits = |step: &&AnyStep| {
                !optimize && (step.name, step.from.name, step.to.name) == (pass, here, here)
            };
            let step = known.iter().find(fits).or_else(&mut lowering).ok_or(pass)?;
            route.push(step.clone());
            if step.name == pass {
                break;
            }
        }
    }
    Ok(route)
}
