//! Which passes lead from an IR to the ones that a user names.

use crate::{Model, Options, Pipeline, Profile, Target};
use nanopass::{AnyStep, Diagnostic, IrInfo, Program, Span};
use nanoshade_pipelines::elaboration;

/// The last pass's IR, and so the back end.
#[derive(Clone, Copy)]
pub enum End {
    SpirV(Pipeline),
    Dxbc(Model),
    Direct3d9(Profile),
}

/// The pipelines that the options allow, the likeliest first.
fn allowed(options: &Options) -> impl Iterator<Item = (End, Vec<AnyStep>)> {
    let Options { extras, optimize, .. } = options;
    let stocks = Pipeline::ALL.into_iter().filter(|&stock| {
        options.target == Target::SpirV && options.pipeline.is_none_or(|chosen| chosen == stock)
    });
    let variants = stocks
        .flat_map(|stock| [(stock, false), (stock, true)])
        .filter(|&variant| variant != (Pipeline::Lowered, true));
    let to_spirv = variants.map(move |(stock, is_inlined)| {
        (
            End::SpirV(stock),
            if is_inlined {
                extras.inlined(stock, *optimize)
            } else {
                extras.steps(stock, *optimize)
            },
        )
    });
    to_spirv.chain(match options.target {
        Target::SpirV | Target::Effect => None,
        Target::Dxbc(_, model) => Some((End::Dxbc(model), extras.direct3d(model))),
        Target::Direct3d9(profile) => Some((End::Direct3d9(profile), extras.direct3d_9(profile))),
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

/// What is left of a pipeline for some program.
pub struct Route {
    /// The IR where the program joins it.
    pub entry: &'static IrInfo,
    pub steps: Vec<AnyStep>,
    pub end: End,
}

/// Each IR of a pipeline, with the position of the first step that is left from there.
fn rungs(steps: &[AnyStep]) -> impl Iterator<Item = (usize, &'static IrInfo)> {
    steps.iter().map(|step| step.from).chain(steps.last().map(|last| last.to)).enumerate()
}

/// Where a program joins a pipeline that lacks its IR: at the last that has all its forms, but before any
/// legalisation there.
fn detour(
    steps: &[AnyStep],
    ir: &IrInfo,
    program: &dyn Program,
) -> Option<(usize, &'static IrInfo)> {
    let (_, last) =
        rungs(steps).filter(|(_, rung)| rung.includes(ir) && rung.admits(program)).last()?;
    rungs(steps).find(|(_, rung)| rung.is_like(last) && rung.admits(program))
}

/// The first pipeline that takes a program of the IR `ir`, and that runs all of the user's passes.
pub fn to_the_end(
    ir: &IrInfo,
    program: &dyn Program,
    options: &Options,
) -> Result<Route, Diagnostic> {
    let (mut left_out, first) = (None, elaboration(ir));
    for is_exact in [true, false] {
        for (end, mut steps) in allowed(options) {
            steps.splice(..0, first.iter().cloned());
            let start = match is_exact {
                true => rungs(&steps).find(|&(_, rung)| rung == ir),
                false => detour(&steps, ir, program),
            };
            let Some((position, entry)) = start else { continue };
            match options.extras.left_out(&steps) {
                None => return Ok(Route { entry, steps: steps.split_off(position), end }),
                some => left_out = left_out.or(some),
            }
        }
    }
    let what = match (left_out, options.target) {
        (Some((pass, ir)), _) => {
            format!("the pass `{pass}` would never run: the IR `{}` is not on the way", ir.name)
        }
        (None, Target::SpirV) => format!("the IR `{}` has no way to SPIR-V", ir.name),
        (None, target) => format!("the IR `{}` has no way to {target}", ir.name),
    };
    Err(refusal(options, what))
}

/// Each of `passes` in turn, after any lowerings that it needs first.
pub fn through(
    ir: &'static IrInfo,
    program: &dyn Program,
    passes: &[&str],
    options: &Options,
) -> Result<Vec<AnyStep>, Diagnostic> {
    let known = options.extras.every_pass();
    // Direct3D's pipeline has no pass that can be left out.
    let mut ladders: Vec<_> = allowed(options)
        .map(|(end, steps)| (steps, options.optimize || !matches!(end, End::SpirV(_))))
        .collect();
    // A pass that is asked for by name works on one function, unless it is only for calls.
    if options.target == Target::SpirV && options.pipeline != Some(Pipeline::Lowered) {
        ladders.swap(0, 1);
    }
    if options.target == Target::SpirV && options.pipeline != Some(Pipeline::Default) {
        ladders.extend([
            (options.extras.straight(), options.optimize),
            (options.extras.direct3d(Model::Sm4), true),
        ]);
    }
    let first = elaboration(ir);
    ladders.iter_mut().for_each(|(ladder, _)| drop(ladder.splice(..0, first.iter().cloned())));
    let mut missing = "";
    for is_exact in [true, false] {
        for (ladder, is_whole) in &ladders {
            let start = match is_exact {
                true => Some((ladder.len() - AnyStep::starting_in(ladder, ir).len(), ir)),
                false => detour(ladder, ir, program),
            };
            match start.map(|(position, entry)| {
                climb_down(&ladder[position..], entry, passes, &known, *is_whole)
            }) {
                Some(Ok(steps)) => return Ok(steps),
                Some(Err(pass)) if is_exact => missing = pass,
                _ => {}
            }
        }
    }
    Err(refusal(
        options,
        format!("no pass `{missing}` comes at this point after the IR `{}`", ir.name),
    ))
}

/// An optimisation runs at the first rung that it fits, so they can be named in any order.
fn climb_down<'a>(
    ladder: &[AnyStep],
    ir: &'static IrInfo,
    passes: &[&'a str],
    known: &[AnyStep],
    optimize: bool,
) -> Result<Vec<AnyStep>, &'a str> {
    let (mut route, mut rest) = (Vec::<AnyStep>::new(), ladder.iter());
    let mut lowering = || rest.find(|step| optimize || step.from != step.to);
    for &pass in passes {
        loop {
            let here = route.last().map_or(ir, |step| step.to);
            let fits = |step: &&AnyStep| {
                !optimize && (step.name, step.from, step.to) == (pass, here, here)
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
