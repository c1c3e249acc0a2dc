//! The execution modes that each stage may have, and must.

use super::Checked;
use crate::internal::*;
use nanopass::ensure;

/// What a mode chooses. A shader has at most one mode for each.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Choice {
    Workgroup,
    EarlyTests,
    Depth,
    Interlock,
    Input,
    Output,
    Vertices,
    Invocations,
    Spacing,
    Winding,
    Points,
    Primitives,
    /// One that is on or off by itself.
    Own(std::mem::Discriminant<Mode>),
}

fn choice(mode: &Mode) -> (Choice, &'static [Stage]) {
    use Mode::*;
    use Stage::{Fragment, Geometry, Mesh, TessControl, TessEvaluation, Vertex};
    const TESSELLATION: &[Stage] = &[TessControl, TessEvaluation];
    const PRIMITIVES: &[Stage] = &[TessControl, TessEvaluation, Geometry];
    let own = Choice::Own(std::mem::discriminant(mode));
    match mode {
        LocalSize(..) => (Choice::Workgroup, Stage::WORKGROUPS),
        EarlyFragmentTests => (Choice::EarlyTests, &[Fragment]),
        DepthGreater | DepthLess | DepthUnchanged => (Choice::Depth, &[Fragment]),
        PixelInterlockOrderedEXT
        | PixelInterlockUnorderedEXT
        | SampleInterlockOrderedEXT
        | SampleInterlockUnorderedEXT
        | ShadingRateInterlockOrderedEXT
        | ShadingRateInterlockUnorderedEXT => (Choice::Interlock, &[Fragment]),
        PostDepthCoverage | QuadDerivatives | RequireFullQuads => (own, &[Fragment]),
        MaximallyReconverges | SubgroupUniformControlFlow => (own, &Stage::ALL),
        Xfb => (own, &[Vertex, TessControl, TessEvaluation, Geometry]),
        InputPoints | InputLines | InputLinesAdjacency | InputTrianglesAdjacency => {
            (Choice::Input, &[Geometry])
        }
        Triangles => (Choice::Input, PRIMITIVES),
        Quads | Isolines => (Choice::Input, TESSELLATION),
        OutputPoints => (Choice::Output, &[Geometry, Mesh]),
        OutputLineStrip | OutputTriangleStrip => (Choice::Output, &[Geometry]),
        OutputLines | OutputTriangles => (Choice::Output, &[Mesh]),
        OutputVertices(_) => (Choice::Vertices, &[TessControl, TessEvaluation, Geometry, Mesh]),
        OutputPrimitives(_) => (Choice::Primitives, &[Mesh]),
        Invocations(_) => (Choice::Invocations, &[Geometry]),
        SpacingEqual | SpacingFractionalEven | SpacingFractionalOdd => {
            (Choice::Spacing, TESSELLATION)
        }
        VertexOrderCw | VertexOrderCcw => (Choice::Winding, TESSELLATION),
        PointMode => (Choice::Points, TESSELLATION),
    }
}

pub fn check(Header { stage, modes, .. }: &Header) -> Checked {
    let mut chosen: Vec<(Choice, &Mode)> = Vec::new();
    for mode in modes {
        let (choice, stages) = choice(mode);
        if !stages.contains(stage) {
            return Err(format!("a {stage} shader cannot have the mode {mode:?}"));
        }
        match chosen.iter().find(|(earlier, _)| *earlier == choice) {
            Some((_, earlier)) if *earlier != mode => {
                return Err(format!("the mode {mode:?} contradicts {earlier:?}"));
            }
            Some(_) => {}
            None => chosen.push((choice, mode)),
        }
        match mode {
            Mode::LocalSize(x, y, z) => ensure(
                [x, y, z].iter().all(|size| size.count() > Some(0)),
                "a workgroup needs an invocation along each axis",
            )?,
            Mode::Invocations(count) => ensure(*count > 0, "a geometry shader runs at least once")?,
            Mode::OutputVertices(0) => {
                ensure(*stage == Stage::Geometry, "a patch or a mesh needs a vertex")?
            }
            Mode::OutputPrimitives(count) => ensure(*count > 0, "a mesh needs a primitive")?,
            _ => {}
        }
    }
    let has = |wanted| chosen.iter().any(|(choice, _)| *choice == wanted);
    ensure(
        *stage != Stage::Mesh
            || [Choice::Output, Choice::Vertices, Choice::Primitives].into_iter().all(has),
        "a mesh shader needs modes for its kind of primitive, and for how many vertices and primitives it makes",
    )?;
    ensure(
        *stage != Stage::Geometry
            || [Choice::Input, Choice::Output, Choice::Vertices].into_iter().all(has),
        "a geometry shader needs modes for what it takes, what it emits and how many vertices that is",
    )
}
