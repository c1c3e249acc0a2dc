//! Which passes lead from an IR to the ones that a user names.

use crate::{Options, Pipeline};
use nanopass::{AnyStep, Diagnostic, Span};

/// The stock pipelines that the options allow.
pub fn stock(options: &Options) -> Vec<Pipeline> {
    options.pipeline.map_or(Pipeline::ALL.into(), |chosen| vec![chosen])
}

fn refusal(options: &Options, what: String) -> Diagnostic {
    let chosen = options
        .pipeline
        .map_or("any pipeline".into(), |pipeline| format!("the `{pipeline}` pipeline"));
    Diagnostic::error(Span::NONE, format!("{what} in {chosen}; `nanoshade passes -O` lists them"))
}

/// The first stock pipeline that has an IR, and the passes that are left of it.
pub fn to_the_end(ir: &str, options: &Options) -> Result<(Pipeline, Vec<AnyStep>), Diagnostic> {
    let rest = |pipeline| (pipeline, AnyStep::starting_in(&options.steps(pipeline), ir).to_vec());
    let found = stock(options).into_iter().map(rest).find(|(_, steps)| !steps.is_empty());
    found.ok_or_else(|| refusal(options, format!("the IR `{ir}` has no way to SPIR-V")))
}

/// Each of `passes` in turn, after any lowerings that it needs first.
pub fn through(ir: &str, passes: &[&str], options: &Options) -> Result<Vec<AnyStep>, Diagnostic> {
    let known = options.extras.every_pass();
    let mut ladders: Vec<_> =
        stock(options).into_iter().map(|pipeline| options.steps(pipeline)).collect();
    ladders
        .extend((options.pipeline != Some(Pipeline::Default)).then(|| options.extras.straight()));
    let mut attempts: Vec<_> = ladders
        .iter()
        .map(|ladder| {
            climb_down(AnyStep::starting_in(ladder, ir), ir, passes, &known, options.optimize)
        })
        .collect();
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
