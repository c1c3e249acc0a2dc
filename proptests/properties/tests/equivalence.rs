//! The properties of the stock passes.

use nanoshade_front::Language;
use nanoshade_generate::{Config, tree_from_seed};
use nanoshade_ir::Stage;
use nanoshade_ir::run::run;
use nanoshade_properties::{
    Campaign, Driver, Examiner, Property, Sample, Verdict, assert_equivalent, programs,
};
use proptest::strategy::ValueTree;
use proptest::test_runner::{Config as Runner, TestRng, TestRunner};

#[test]
fn the_default_pipeline_keeps_meaning() {
    assert_equivalent(nanoshade_pipelines::default(false), 150);
}

#[test]
fn the_lowered_pipeline_keeps_meaning() {
    assert_equivalent(nanoshade_pipelines::lowered(false), 400);
}

#[test]
fn the_passes_of_each_language_keep_meaning() {
    let mut examiner = Examiner::new([
        nanoshade_pipelines::glsl().into_steps(),
        nanoshade_pipelines::hlsl().into_steps(),
    ]);
    for seed in 0..150 {
        let shader = tree_from_seed(&Config::default(), seed).current();
        for sample in Sample::all_of(&shader, seed) {
            let inputs = sample.inputs(&sample.translate().unwrap());
            let verdict = examiner.examine(&*sample.as_written().unwrap(), &[inputs]);
            assert_eq!(verdict, Verdict::Equivalent, "{sample}");
        }
    }
}

#[test]
fn the_optimisations_keep_meaning() {
    assert_equivalent(nanoshade_pipelines::inlined(true), 150);
    assert_equivalent(nanoshade_pipelines::lowered(true), 150);
}

#[test]
fn the_optimisations_keep_meaning_across_calls() {
    assert_equivalent(nanoshade_pipelines::optimizations::<nanoshade_ir::irs::SsaWithCalls>(), 150);
}

#[test]
fn removing_all_flow_control_keeps_meaning() {
    assert_equivalent(nanoshade_pipelines::straight(), 100);
}

#[test]
fn the_way_to_registers_keeps_meaning() {
    assert_equivalent(nanoshade_pipelines::model_5(), 200);
}

/// On the way to Direct3D a local stands for each output, and a vector of halves is accessed by component there.
#[test]
fn a_local_that_is_accessed_by_component_is_promoted() {
    let text = "#version 460
        #extension GL_EXT_shader_explicit_arithmetic_types : require
        layout(location = 0) in vec4 given;  layout(location = 0) out f16vec4 halves;
        void main() {
            halves = f16vec4(0.0);
            if (given.x > 0.5) halves.w = float16_t(given.y);
            halves.x = halves.w;
        }";
    let sample = Sample::new(Language::Glsl, Stage::Vertex, text.into());
    assert_eq!(
        Examiner::stock().examine_real(&sample.translate().unwrap(), None),
        Verdict::Equivalent
    );
}

#[test]
fn each_simplification_keeps_meaning_alone() {
    assert_equivalent(nanoshade_pipelines::simplifications::<nanoshade_ir::irs::Ssa>(), 40);
}

#[test]
#[should_panic(expected = "never exercised: nothing")]
fn a_pass_that_is_never_exercised_fails() {
    assert_equivalent(nanopass::Step::<nanoshade_ir::irs::Ssa, _>::in_place("nothing", |_| {}), 5);
}

#[test]
fn a_pass_can_ask_for_programs_in_its_own_ir() {
    let config = Runner { cases: 20, failure_persistence: None, ..Runner::default() };
    let mut runner =
        TestRunner::new_with_rng(config.clone(), TestRng::deterministic_rng(config.rng_algorithm));
    let property = |(mut module, inputs): (nanopass::Module<nanoshade_ir::irs::NoStructs>, _)| {
        let before = run(&module, &inputs).unwrap();
        nanopass::remove_dead_code(&mut module);
        proptest::prop_assert_eq!(run(&module, &inputs).unwrap(), before);
        Ok(())
    };
    runner.run(&programs(nanoshade_pipelines::common(), Config::default()), property).unwrap();
}

#[test]
fn a_real_driver_and_glslang_agree_with_the_interpreter() {
    let driver = Some(Driver::new().unwrap().into());
    let mut campaign = Campaign {
        config: Config::portable(),
        driver,
        sketches: 0,
        ..Campaign::new(Examiner::stock())
    };
    for seed in 0..15 {
        campaign.try_seed(seed).unwrap_or_else(|counterexample| panic!("{counterexample}"));
    }
}

#[test]
fn a_pass_of_direct3d_9_gets_shaders_of_its_stage() {
    assert_equivalent(
        nanopass::Step::<nanoshade_register_ir::irs::Sm3, _>::in_place(
            "tidy",
            nanopass::remove_dead_code,
        ),
        20,
    );
}

#[test]
fn steering_gives_every_sketch_the_form() {
    let tidy = || {
        nanopass::Step::<nanoshade_ir::irs::Ssa, _>::in_place("tidy", nanopass::remove_dead_code)
    };
    let count = |property: Property| property.try_seeds(2).unwrap().forms["Gather"];
    assert_eq!(count(Property::of(tidy()).toward("Gather")), 20);
    assert!(count(Property::of(tidy())) < 4);
}

#[test]
#[should_panic(expected = "regressions")]
fn a_folder_of_shaders_is_examined_too() {
    let empty = nanopass::Step::new("empty", |module: nanopass::Module<nanoshade_ir::irs::Ssa>| {
        let (entry, mut b) = (module.entry(), nanopass::Builder::resume(module));
        let body = b.function(entry).body;
        b.take(body);
        b.finish(entry)
    });
    Property::of(empty)
        .with_shaders(concat!(env!("CARGO_MANIFEST_DIR"), "/../../shaders/regressions"))
        .assert(0);
}

#[derive(Default, nanopass::Pass)]
struct Copy;

#[test]
#[should_panic(expected = "never exercised: copy")]
fn a_pass_that_only_copies_is_never_exercised() {
    use nanoshade_ir::irs::NoStructs;
    assert_equivalent(nanopass::pass!(Copy: NoStructs => NoStructs), 20);
}

/// The fraction makes much of the one rounding that fusing saves. The passes just before have nothing to do.
#[test]
fn rounding_that_a_shader_magnifies_is_no_fault() {
    let text = "#version 450
        layout(location = 0) in vec4 v;  layout(location = 0) out vec4 colour;
        void main() { colour = fract((sin(v) * cos(v.yzwx) + v.zwxy) * 43758.5453); }";
    let sample = Sample::new(Language::Glsl, Stage::Fragment, text.into());
    assert_eq!(
        Examiner::stock().examine_real(&sample.translate().unwrap(), None),
        Verdict::Equivalent
    );
}

/// Only `picked.a` is marked. Until the struct is split, `picked.b` may seem to be.
#[test]
fn an_index_that_was_never_marked_has_no_mark_to_lose() {
    let text = "#version 450
        #extension GL_EXT_nonuniform_qualifier : require
        layout(binding = 0) uniform sampler2D pictures[4];
        layout(location = 0) flat in ivec2 given;  layout(location = 0) out vec4 colour;
        struct Pair { int a, b; };
        void main() {
            Pair picked = Pair(nonuniformEXT(given.x & 3), given.y & 3);
            colour = texture(pictures[picked.a], vec2(0)) + texture(pictures[picked.b], vec2(0));
        }";
    let sample = Sample::new(Language::Glsl, Stage::Fragment, text.into());
    assert_eq!(
        Examiner::stock().examine_real(&sample.translate().unwrap(), None),
        Verdict::Equivalent
    );
}
