//! The properties can fail: each wrong pass is caught, blamed and shrunk to a few lines, and none is proved.

mod arithmetic;
mod mistakes;
mod modern;
mod operands;

use arithmetic::*;
use mistakes::*;
use modern::*;
use nanopass::{AnyStep, Ir, Pipeline, Span, Step, pass};
use nanoshade_ir::irs::*;
use nanoshade_ir::run::{Case, Inputs};
use nanoshade_pipelines::Extras;
use nanoshade_pipelines::Rung;
use nanoshade_properties::{Campaign, Counterexample, Examiner, Property, Verdict};
use nanoshade_register_ir::irs::Sm5Ssa;
use operands::*;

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
fn assert_caught<I: Rung>(wrong: Step<I, I>, name: &'static str, toward: Option<&str>) {
    let steps = Pipeline::from(wrong).into_steps();
    let again = || {
        Step::<I, I>::new(name, {
            let step = steps[0].clone();
            move |module| nanopass::unbox(step.run(Box::new(module))?)
        })
    };
    let property = toward.into_iter().fold(Property::of(again()), Property::toward);
    let found = property.try_seeds(200).expect_err("the mistake is not caught");
    println!("{found}");
    let lines = found.sample.text.lines().filter(|line| !line.starts_with("#extension"));
    assert!(lines.count() <= MOST_LINES, "not shrunk enough:\n{found}");

    // The saved text gives the same inputs. With every pass under examination, it blames this one and no other.
    let case = Case::parse(&found.to_string(), Span::NONE).unwrap();
    let module = found.sample.translate().unwrap();
    let inputs = [Inputs::of_case(&module, &case)];
    let approach = Extras::default().approaches(I::INFO).remove(0);
    let whole = [AnyStep::starting_in(&approach, Source::INFO), &steps].concat();
    let Verdict::Broken(failure) = Examiner::new([whole]).examine(&module, &inputs) else {
        panic!("no replay:\n{found}")
    };
    assert_eq!((failure.culprit, found.failure.culprit), (name, name));
    assert_eq!(Examiner::stock().examine(&module, &inputs), Verdict::Equivalent);

    let (mut prover, mut verdicts) = (nanoshade_prove::Prover::new().unwrap(), Vec::new());
    prover.time = std::time::Duration::from_secs(2);
    let start = AnyStep::run_all(AnyStep::starting_in(&approach, Source::INFO), &module).unwrap();
    prover.steps(&module, &*start, &steps, |_, verdict| verdicts.extend(verdict));
    println!("{verdicts:?}");
    assert!(matches!(
        verdicts[..],
        [nanoshade_prove::Verdict::Refuted(_) | nanoshade_prove::Verdict::Unknown(_)]
    ));
}

macro_rules! caught {
    ($($test:ident: $pass:ident in $ir:ident $(toward $name:ident)?,)*) => {$(
        #[test]
        fn $test() {
            assert_caught(pass!($pass: $ir => $ir), stringify!($test), None$(.or(Some(stringify!($name))))?);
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
    at_least_as_not_less: AtLeastAsNotLess in NoStructs,
    number_min_as_min: NumberMinAsMin in NoStructs,
    times_zero: TimesZero in NoStructs,
    unequal_as_less_or_greater: UnequalAsLessOrGreater in NoStructs,
    saturate_as_clamp: SaturateAsClamp in NoStructs,
    less_by_subtraction: LessBySubtraction in NoStructs,
    unsigned_max_as_signed: UnsignedMaxAsSigned in NoStructs,
    division_in_floats: DivisionInFloats in NoStructs,
    trunc_by_integer: TruncByInteger in NoStructs,
    plus_zero: PlusZero in NoStructs,
    negation_by_subtraction: NegationBySubtraction in NoStructs,
    abs_by_selection: AbsBySelection in NoStructs,
    division_by_shift: DivisionByShift in NoStructs,
    times_seven: TimesSeven in NoStructs,
    at_most_as_less: AtMostAsLess in NoStructs,
    round_half_up: RoundHalfUp in NoStructs,
    highest_bit_as_unsigned: HighestBitAsUnsigned in NoStructs,
    double_sum_in_floats: DoubleSumInFloats in NoStructs,
    root_by_reciprocal: RootByReciprocal in NoStructs,
    unsigned_to_float_as_signed: UnsignedToFloatAsSigned in NoStructs,
    lost_offset: LostOffset in NoStructs,
    lost_bias: LostBias in NoStructs,
    swapped_gradients: SwappedGradients in NoStructs,
    gather_of_red: GatherOfRed in NoStructs,
    lost_fetch_offset: LostFetchOffset in NoStructs,
    barrier_without_images: BarrierWithoutImages in NoStructs,
    barrier_of_workgroup: BarrierOfWorkgroup in NoStructs,
    subgroup_barrier_without_wait: SubgroupBarrierWithoutWait in NoStructs,
    lost_flat: LostFlat in NoStructs,
    lost_invariant: LostInvariant in NoStructs,
    lost_coherent: LostCoherent in NoStructs,
    inclusive_for_exclusive: InclusiveForExclusive in NoStructs,
    first_lane_for_first_active: FirstLaneForFirstActive in NoStructs,
    unsigned_atomic_min: UnsignedAtomicMin in NoStructs,
    coarse_for_fine: CoarseForFine in NoStructs,
    lost_non_uniform: LostNonUniform in NoStructs,
    lost_stream: LostStream in NoStructs,
    default_for_specialized: DefaultForSpecialized in NoStructs,
    lost_early_tests: LostEarlyTests in NoStructs,
    lost_modifier: LostModifier in Sm5Ssa,
    lost_order: LostOrder in NoStructs,
    float_min_as_max: FloatMinAsMax in NoStructs toward Atomic,
    candidate_for_committed: CandidateForCommitted in NoStructs,
    always_row_major: AlwaysRowMajor in NoStructs,
    untrue_alignment: UntrueAlignment in NoStructs,
    lost_coherent_address: LostCoherentAddress in NoStructs toward Pointee,
    ignore_for_terminate: IgnoreForTerminate in NoStructs,
    terminate_for_demote: TerminateForDemote in NoStructs,
    byte_store_as_word: ByteStoreAsWord in Offsets,
    relaxed_product: RelaxedProduct in NoStructs,
    long_less_as_word: LongLessAsWord in NoStructs toward U64,
    byte_without_sign: ByteWithoutSign in NoStructs,
    dot_without_saturation: DotWithoutSaturation in NoStructs toward IntegerDot,
    lost_zeros: LostZeros in NoStructs toward ZeroedShared,
    dead_payload_store: DeadPayloadStore in NoStructs,
}

#[test]
fn a_pass_that_declares_itself_inexact_gets_its_tolerance() {
    let rounding = |tolerance| planted(pass!(Rounding: Offsets => Offsets).inexact(tolerance));
    assert!(hunt(rounding(1e-5), 200).is_none());
    assert!(hunt(rounding(1e-9), 200).is_some());
}
