//! Counts how often each branch that may part the invocations is taken, in a buffer that the pass adds.

use nanoshade::analyze::Uniformity;
use nanoshade::prelude::*;

/// Where the application binds the counts.
pub const COUNTS: Binding = Binding { set: 7, binding: 0 };

#[derive(Default)]
struct CountDivergence {
    uniformity: Option<InSource<Uniformity>>,
    counts: Option<Var>,
    branches: u32,
}

impl Pass<NoStructs> for CountDivergence {
    fn prepare(&mut self, source: InSource<&dyn Program>) -> nanopass::Result<()> {
        self.uniformity = Some(source.map(Uniformity::of));
        Ok(())
    }
}

impl Rule<If, NoStructs> for CountDivergence {
    fn lower(&mut self, branch: If, b: &mut Lowering<Self, NoStructs>) {
        let varies =
            self.uniformity.as_ref().zip(b.source_inst()).is_some_and(|(uniformity, inst)| {
                let condition = b
                    .source()
                    .with(inst)
                    .map(|(p, inst)| p.op(inst).to::<If>().map(|branch| branch.condition));
                uniformity.as_ref().with(condition).ask(|(uniformity, condition)| {
                    condition.is_some_and(|value| uniformity.varies(value))
                })
            });
        if varies {
            let counts = *self.counts.get_or_insert_with(|| declare_counts(b));
            let (place, value) =
                (b.expect_nth(counts, self.branches), b.convert(scalar::U32, branch.condition));
            b.emit(Atomic {
                op: AtomicOp::Add,
                place,
                value,
                lane: None,
                comparator: None,
                order: None,
            });
            self.branches += 1;
        }
        b.keep(self, branch)
    }
}

fn declare_counts(b: &mut Builder<NoStructs>) -> Var {
    let element = b.emit(scalar::U32);
    let ty = b.emit(Sequence { element, length: Length::Runtime, stride: Some(4) });
    b.declare("divergence", Buffer::new(BufferKind::Storage(COUNTS), ty, Vec::new()))
}

/// The pass, which stays in its IR.
pub fn count_divergence() -> Step<NoStructs, NoStructs> {
    pass!(CountDivergence: NoStructs => NoStructs)
}

#[test]
fn counting_keeps_meaning() {
    assert_equivalent(count_divergence(), 100);
}

#[test]
fn only_a_branch_that_varies_adds_a_buffer_and_reflection_lists_it() {
    let names = |condition: &str| {
        let text = format!(
            "#version 450\nlayout(binding = 0) uniform U {{ float same; }};  layout(location = 0) in float own;
            layout(location = 0) out float y;  void main() {{ y = 0.0; if ({condition} > 0.0) y = own; }}"
        );
        let mut options = nanoshade::Options::default();
        (options.extras, options.reflect) = (Extras::default().with(count_divergence()), true);
        let compiled = nanoshade::compile(
            "a.frag",
            &text,
            &options,
            &mut nanoshade::MemoryIncludes::default(),
        )
        .unwrap();
        format!("{:?}", compiled.reflection).contains("divergence")
    };
    assert_eq!([names("same"), names("own")], [false, true]);
}
