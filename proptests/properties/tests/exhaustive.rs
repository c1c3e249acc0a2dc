//! Return lowering, jump lowering and SSA, on every small shape of control flow, and all the passes
//! on every small shape of data.
//!
//! `SHAPE_SIZE` and `SHAPE_OUTCOMES` in the environment ask for more.

mod data;

use nanoshade_front::Language;
use nanoshade_ir::Stage;
use nanoshade_ir::run::Inputs;
use nanoshade_properties::{Examiner, Sample, Verdict, shapes};
use nanoshade_prove::{Prover, Verdict as Proof};

fn setting(name: &str, default: u32) -> u32 {
    std::env::var(name).map_or(default, |value| value.parse().unwrap())
}

#[test]
fn the_enumeration_is_complete() {
    // The empty body; then a mark, a return, and each of five compound statements with nothing inside.
    assert_eq!(shapes::all(1).len(), 1 + 2 + 5);
    let all = shapes::all(3);
    assert_eq!(all.iter().collect::<std::collections::HashSet<_>>().len(), all.len());
    assert!(all.contains(&"for (;; MARK) { if (NEXT) { continue; } else { } } ".to_owned()));
    assert!(!all.contains(&"if (NEXT) { break; } else { } ".to_owned()));
    let body = "for (;; MARK) { MARK; if (NEXT) { MARK; break; } else { MARK; } MARK; } MARK; ";
    assert!(shapes::marked(3).contains(&body.to_owned()));
}

#[test]
fn each_path_is_taken_once() {
    let paths = |body| shapes::check(&mut Examiner::stock(), body, 4).unwrap();
    assert_eq!(paths("if (NEXT) { } else { } if (NEXT) { } else { }"), 4);
    assert_eq!(paths("for (; NEXT; MARK) { }"), 5);
    assert_eq!(paths("for (;; MARK) { }"), 0);
}

#[test]
fn every_small_shape_keeps_its_meaning() {
    let (size, outcomes) = (setting("SHAPE_SIZE", 3) as usize, setting("SHAPE_OUTCOMES", 6));
    let bodies = [shapes::all(size), shapes::marked(size)].concat();
    let threads = std::thread::available_parallelism().unwrap().get();
    let share = |first| {
        let mut examiner = Examiner::plain();
        examiner.hasty = true;
        examiner.watched = &["lower_returns", "lower_jumps", "build_ssa"];
        let check = |body: &String| {
            shapes::check(&mut examiner, body, outcomes)
                .unwrap_or_else(|failed| panic!("{}\n{}", failed.0, failed.1))
        };
        bodies.iter().skip(first).step_by(threads).map(check).sum::<usize>()
    };
    let paths: usize = std::thread::scope(|scope| {
        let workers: Vec<_> = (0..threads).map(|first| scope.spawn(move || share(first))).collect();
        workers.into_iter().map(|worker| worker.join().unwrap()).sum()
    });
    println!("{} shapes, {paths} paths", bodies.len());
    assert!(paths > bodies.len());
}

/// The `lowered` pipeline on each sample, for all inputs. A sample whose loop never ends is not counted.
fn assert_proved(samples: &[Sample], most_rounds: u32) {
    let (mut prover, steps) =
        (Prover::new().unwrap(), nanoshade_pipelines::lowered(false).into_steps());
    (prover.bound, prover.most_rounds, prover.time) =
        (prover.bound.min(most_rounds - 1), most_rounds, std::time::Duration::from_secs(60));
    let prove = |sample: &Sample| {
        let module = sample.translate().unwrap();
        prover.steps(&module, &module, &steps, |step, verdict| match verdict {
            None | Some(Proof::Proved | Proof::Bounded(_)) => {}
            Some(Proof::Unknown(reason))
                if reason.starts_with("no run has a meaning") && sample.text.contains("(;;") => {}
            Some(other) => panic!("{}: {other}\n{sample}", step.name),
        })
    };
    std::thread::scope(|scope| {
        samples
            .chunks(samples.len().div_ceil(2))
            .for_each(|half| drop(scope.spawn(|| half.iter().for_each(prove))))
    });
}

#[test]
fn every_small_shape_is_proved() {
    let size = setting("SHAPE_SIZE", 3) as usize;
    assert_proved(
        &Vec::from_iter(
            [shapes::all(size), shapes::marked(size)]
                .concat()
                .iter()
                .map(|body| shapes::shader(body)),
        ),
        3,
    );
}

/// No front end writes a function that both returns early and yields at its end, but IR text can.
#[test]
fn a_function_that_returns_and_yields_keeps_its_meaning() {
    let text = "nanoshade-ir 1 Source (fragment)
        $x = varying in, f32, (location(0))
        $y = varying out, f32, (location(0))
        function @main() entry { %a = load $x  %b = call @f, [%a]  store $y, %b }
        function @f(%v: f32) -> f32 {
          %half = constant 0.5  %is_small = lt [%v, %half]
          if %is_small then { return [%half] }
          yield %v
        }";
    let module =
        nanopass::text::parse::<nanoshade_ir::irs::Source>(text, nanopass::Span(1)).unwrap();
    let inputs = Vec::from_iter((0..8).map(|seed| Inputs::generated(&module, seed)));
    assert_eq!(Examiner::plain().examine(&module, &inputs), Verdict::Equivalent);
}

/// Each shader must compile, be defined on made-up inputs, and keep its meaning through each pass.
fn assert_keep_meaning(shaders: Vec<data::Shader>) {
    let mut examiner = Examiner::stock();
    examiner.hasty = true;
    assert!(!shaders.is_empty());
    for (seed, (language, stage, text)) in (0..).zip(shaders) {
        let sample = Sample::new(language, stage, text);
        let module = sample.translate().unwrap_or_else(|failure| panic!("{failure}\n{sample}"));
        let verdict = examiner.examine(&module, &[Inputs::generated(&module, seed)]);
        assert_eq!(verdict, Verdict::Equivalent, "with seed {seed}:\n{sample}");
    }
}

macro_rules! families {
    ($($family:ident)*) => {
        mod every_data_shape_keeps_its_meaning {$(
            #[test]
            fn $family() {
                super::assert_keep_meaning(super::data::$family());
            }
        )*}
        mod every_data_shape_is_proved {$(
            #[test]
            fn $family() {
                let samples = super::data::$family().into_iter().map(|(language, stage, text)| super::Sample::new(language, stage, text));
                super::assert_proved(&Vec::from_iter(samples), 1000);
            }
        )*}
    };
}

families! {
    buffers casts matrices stage_variables system_values distances interpolations shared_lanes
    specialised_lengths
}
