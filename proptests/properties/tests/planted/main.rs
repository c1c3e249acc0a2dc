//! The properties can fail: each wrong pass is caught, blamed and shrunk to a few lines.

mod mistakes;

use mistakes::*;
use nanopass::{AnyStep, Ir, Pipeline, Step, pass};
use nanoshade_ir::irs::*;
use nanoshade_properties::{Campaign, Counterexample, Examiner, Verdict};

const MOST_LINES: usize = 15;

/// The `lowered` pipeline, with `wrong` at its rung and two right passes after it.
fn planted<I: Ir>(wrong: Step<I, I>) -> Vec<AnyStep> {
    let mut steps = nanoshade_pipelines::lowered(false).steps().to_vec();
    let position = steps.iter().position(|step| step.from.name == I::NAME).unwrap();
    steps.truncate(position + 2);
    steps.splice(position..position, Pipeline::default().then(wrong).steps().to_vec());
    steps
}

fn hunt(steps: Vec<AnyStep>, seeds: u64) -> Option<Box<Counterexample>> {
    let mut examiner = Examiner::new([steps]);
    examiner.hasty = true;
    let mut campaign = Campaign::new(examiner);
    (0..seeds).find_map(|seed| campaign.try_seed(seed).err())
}

#[track_caller]
fn assert_caught<I: Ir>(wrong: Step<I, I>, name: &'static str) {
    let steps = planted(wrong);
    let found = hunt(steps.clone(), 1000).expect("the mistake is not caught");
    println!("{found}");
    assert!(found.sample.text.lines().count() <= MOST_LINES, "not shrunk enough:\n{found}");

    // With every pass under examination, the saved case still blames this one, and only this one.
    let module = found.sample.translate().unwrap();
    let inputs = [found.sample.inputs(&module)];
    let Verdict::Broken(failure) = Examiner::new([steps]).examine(&module, &inputs) else {
        panic!("no replay:\n{found}")
    };
    assert_eq!((failure.culprit, found.failure.culprit), (name, name));
    assert_eq!(Examiner::stock().examine(&module, &inputs), Verdict::Equivalent);
}

macro_rules! caught {
    ($($test:ident: $pass:ident in $ir:ident,)*) => {$(
        #[test]
        fn $test() {
            assert_caught(pass!($pass: $ir => $ir), stringify!($test));
        }
    )*};
}

caught! {
    missing_execute_guard: MissingExecuteGuard in NoJumps,
    missing_return_guard: MissingReturnGuard in NoReturns,
    store_before_all_are_read: StoreBeforeAllAreRead in NoStructs,
    wrong_stride: WrongStride in JumplessSsa,
    index_evaluated_twice: IndexEvaluatedTwice in NoOutputArguments,
    wide_component_store: WideComponentStore in NoVectorIndexing,
    load_across_barrier: LoadAcrossBarrier in JumplessSsa,
    wrong_distance_lane: WrongDistanceLane in PackedClip,
    postfix_as_prefix: PostfixAsPrefix in NoOutputArguments,
    lost_discard: LostDiscard in NoStructs,
    less_defined: LessDefined in JumplessSsa,
    ill_typed: IllTyped in NoStructs,
    rounding: Rounding in Offsets,
}

#[test]
fn a_pass_that_declares_itself_inexact_gets_its_tolerance() {
    let rounding = |tolerance| planted(pass!(Rounding: Offsets => Offsets).inexact(tolerance));
    assert!(hunt(rounding(1e-5), 200).is_none());
    assert!(hunt(rounding(1e-9), 200).is_some());
}
