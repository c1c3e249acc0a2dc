//! The passes on what only GLSL has, and the generator, which writes HLSL too, does not make: the
//! old forms, doubles and subgroups. Each table is small enough to try whole.

use nanopass::{Module, Program};
use nanoshade_diagnostics::{Diagnostics, SourceMap};
use nanoshade_front::{Glsl, Language, MemoryIncludes, Options};
use nanoshade_ir::irs::OpenGl;
use nanoshade_ir::run::{Case, Inputs, run};
use nanoshade_ir::{Literal, Stage};
use nanoshade_pipelines::{Extras, Stock};
use nanoshade_properties::{Driver, Examiner, Sample, Verdict};

fn translate(stage: Stage, glsl: Glsl, text: &str) -> Module<OpenGl> {
    let (mut sources, mut diagnostics) = (SourceMap::new(), Diagnostics::new());
    let (file, options) = (
        sources.add("s", text),
        Options {
            stage: Some(stage),
            glsl: Glsl { auto_map_locations: true, ..glsl },
            is_reflected: true,
            ..Options::new(Language::Glsl)
        },
    );
    let module = nanoshade_front::translate(
        file,
        &options,
        &mut MemoryIncludes::default(),
        &mut sources,
        &mut diagnostics,
    );
    let module = module.unwrap_or_else(|| {
        panic!("{}", diagnostics.iter().map(|one| sources.render(one, false)).collect::<String>())
    });
    nanoshade_pipelines::elaborate(module, &mut Vec::new()).unwrap()
}

#[track_caller]
fn assert_keeps_meaning(examiner: &mut Examiner, program: &dyn Program, text: &str) {
    let inputs = [0, 1].map(|seed| Inputs::generated(program, seed));
    assert_eq!(examiner.examine(program, &inputs), Verdict::Equivalent, "{text}");
}

/// Each pipeline keeps a shader's meaning, and gives valid SPIR-V for it.
#[track_caller]
fn assert_works(stage: Stage, text: &str) {
    let (module, stock) = (translate(stage, Glsl::default(), text), Extras::default());
    let steps = [(Stock::Default, true), (Stock::Lowered, false), (Stock::Lowered, true)];
    let mut examiner =
        Examiner::new(steps.map(|(pipeline, optimize)| stock.steps(pipeline, optimize)));
    assert_keeps_meaning(&mut examiner, &module, text);
    for (pipeline, optimize) in steps {
        let spirv =
            pipeline.spirv(optimize, Box::new(module.clone()), &Default::default()).unwrap();
        nanoshade_vulkan::validate(&spirv).unwrap_or_else(|error| panic!("{error}\n{text}"));
    }
}

#[rustfmt::skip]
const OLD: &[(Stage, &str)] = &[
    (Stage::Vertex, "void main() { gl_Position = ftransform(); gl_FrontColor = 3 * gl_Color; if (gl_Vertex.x > 0.5) return; gl_BackColor = -gl_Position; }"),
    (Stage::Vertex, "void main() { gl_ClipVertex = gl_Vertex; gl_Position = gl_ClipVertex.wzyx; gl_PointSize = gl_InstanceID; }"),
    (Stage::Vertex, "out float gl_ClipDistance[3]; void main() { gl_Position = gl_Vertex; gl_ClipDistance[gl_VertexID % 3] = gl_Normal.x - 0.5; }"),
    (Stage::Vertex, "struct S { bool on; mat2x3 m; float w[2]; }; uniform S s[2]; uniform ivec2 i; uniform vec4 v; S same(S x) { return x; }
        void main() { S one = same(s[i.x & 1]); gl_Position = one.on ? vec4(one.m[1], v[i.y]) : v.wzyx * s[0].w[1] + gl_LightSource[i.y].diffuse; }"),
    (Stage::Geometry, "layout(lines) in; layout(line_strip, max_vertices = 2) out;
        void emit(int i) { gl_Position = gl_in[i].gl_Position; gl_ClipVertex = gl_in[i].gl_ClipVertex; gl_FrontColor = 2 * gl_in[i].gl_FrontColor; EmitVertex(); }
        void main() { emit(0); emit(1); }"),
    (Stage::TessEvaluation, "layout(isolines) in; void main() { gl_Position = mix(gl_in[0].gl_Position, gl_in[1].gl_Position, gl_TessCoord.x); }"),
    (Stage::Fragment, "void main() { if (gl_Color.a > 1) discard; gl_FragColor = gl_Color + gl_SecondaryColor + gl_PointCoord.yxyx; }"),
    (Stage::Fragment, "layout(origin_upper_left, pixel_center_integer) in vec4 gl_FragCoord; void main() { gl_FragData[1] = gl_FragCoord; }"),
    (Stage::Fragment, "layout(origin_upper_left) in vec4 gl_FragCoord; void main() { gl_FragColor = gl_FragCoord; }"),
    (Stage::Fragment, "struct S { float w; sampler2D t[3]; }; uniform S s[2][2]; uniform ivec3 i; uniform sampler2DRect r;
        vec4 get(S one) { return one.w * texture(one.t[i.z], vec2(0.5)); } vec4 row(S two[2]) { return get(two[i.y & 1]); }
        void main() { gl_FragColor = row(s[i.x & 1]) + get(s[1][0]) + texture(r, gl_FragCoord.xy); }"),
    (Stage::Compute, "layout(binding = 3, offset = 4) uniform atomic_uint a[2][3], b; layout(binding = 0) uniform atomic_uint c;
        layout(binding = 1) buffer B { uint n; } o[2][2]; uint count(atomic_uint row[3], out uint old) { old = atomicCounter(row[0]); return atomicCounterDecrement(row[2]); }
        void main() { o[1][atomicCounterIncrement(b) & 1].n = count(a[1], o[0][1].n) + atomicCounterSubtract(c, 5); }"),
];

#[test]
fn the_passes_for_opengl_keep_meaning_in_every_state() {
    let mut examiner = Examiner::new([nanoshade_pipelines::opengl().steps().to_vec()]);
    let mut whole = Examiner::new(Extras::default().whole_pipelines(false));
    for &(stage, text) in OLD {
        let text = format!("#version 460 compatibility\n{text}");
        for (opengl, is_on) in [(false, false), (false, true), (true, false), (true, true)] {
            for clip_planes in [None, Some(0), Some(0b101), Some(0x82)] {
                let (draw_buffers, point_size) = (3 * u32::from(is_on), is_on.then_some(2.5));
                let glsl = Glsl {
                    opengl,
                    clip_planes,
                    draw_buffers,
                    two_sided: is_on,
                    flat_shading: is_on,
                    point_size,
                    ..Glsl::default()
                };
                let is_fullest = opengl && is_on && clip_planes == Some(0b101);
                assert_keeps_meaning(
                    if is_fullest { &mut whole } else { &mut examiner },
                    &translate(stage, glsl, &text),
                    &text,
                );
            }
        }
        assert_works(stage, &text);
    }
    assert_eq!(examiner.coverage.idle_passes(), [""; 0]);
    let above = |form: &&str| {
        nanopass::IrInfo::of::<OpenGl>()
            .members_not_in(nanopass::IrInfo::of::<nanoshade_ir::irs::Source>())
            .contains(form)
    };
    assert!(
        examiner.coverage.forms.iter().all(|(form, count)| *count > 0 || !above(form)),
        "{}",
        examiner.coverage
    );
}

#[test]
fn arrays_of_structs_that_cannot_be_copied_stay_in_place() {
    assert_works(Stage::Fragment, "#version 450\nstruct S { float a; vec2 b; }; in S s[2]; out vec2 c;
        void main() { S all[2] = s; c = interpolateAtCentroid(s[1].b) + all[int(s[0].a > 0.5)].a; }");
    assert_works(Stage::TessControl, "#version 450\nlayout(vertices = 2) out; struct S { float a; vec2 b; }; in vec2 v[]; out S s[][2]; patch out vec2 p;
        void main() { s[gl_InvocationID] = S[](S(1, v[0]), S(2, v[1])); s[gl_InvocationID][1].b.y = 3; p[gl_InvocationID] = 4; }");
}

/// Expressions of three `dvec3`s, of which `a` is positive, and a `dmat3`.
#[rustfmt::skip]
const DOUBLES: &[&str] = &[
    "-a + b - c * a / b", "mod(b, a)", "abs(b) * sign(c)", "min(a, b) + max(b, 0.25)", "clamp(b, -a, a)", "floor(b) + ceil(c)",
    "trunc(c) + roundEven(b)", "fract(b)", "mix(a, b, c)", "mix(a, b, lessThan(b, c))", "step(b, c)", "smoothstep(-a, a, c)", "fma(a, b, c)",
    "ldexp(b, ivec3(-2, 0, 3))", "frexp(b, n) + n", "modf(b, d) + 2 * d", "sqrt(a) + inversesqrt(a)", "dvec3(dot(a, b), length(c), distance(a, c))",
    "normalize(b)", "cross(a, b)", "faceforward(a, b, c)", "reflect(a, normalize(b))", "refract(normalize(a), normalize(b), 0.5)",
    "dvec3(equal(a, a.xzy)) + dvec3(notEqual(a, b)) + dvec3(greaterThanEqual(b, c)) + dvec3(isnan(a)) + dvec3(isinf(a * packDouble2x32(uvec2(0, 0x7ff00000))))",
    "dvec3(ivec3(b)) + uvec3(a) + vec3(c) + dvec3(bvec3(b))", "(a + 1e12lf) - 1e12lf", "dvec3(packDouble2x32(unpackDouble2x32(b.y)), a == b, m == m)",
    "m * a + b * m", "(m * transpose(m) * 2)[1]", "inverse(m)[2] * determinant(m)", "(outerProduct(a, b) + matrixCompMult(m, m) / 2)[0]",
    "dmat3(dmat2(m))[2] + dmat3(1.5)[1] + dmat3(mat3(m))[0]", "dvec3(a[n.x], m[n.y][n.z], b.zyx[n.y])", "(d.zx = b.xy, d[n.y] = c.z, d)",
];

/// A shader that puts each expression's lanes in the buffer, as floats.
fn double_shader(expressions: &[&str]) -> String {
    let results = expressions.iter().enumerate().map(|(at, text)| {
        format!("{{ ivec3 n = ivec3(2, 1, 0) * one; dvec3 d = a; o[{at}] = vec4({text}, 0); }}\n")
    });
    format!(
        "#version 450\nlayout(local_size_x = 1) in; layout(binding = 0) buffer B {{ vec4 o[]; }}; layout(binding = 1) uniform U {{ vec4 x, y, z; int one; }};
        void main() {{ dvec3 a = abs(x.xyz) + 0.25, b = y.xyz * 3 + 0.0625lf, c = z.xyz; dmat3 m = dmat3(a, b, c) + dmat3(16);\n{}}}",
        results.collect::<String>()
    )
}

#[test]
fn every_operation_on_doubles_keeps_meaning_and_agrees_with_a_driver() {
    let driver = Driver::new().unwrap();
    for expressions in DOUBLES.chunks(9) {
        let floats = [0.75f32, -1.5, 2.5, 0.0, -0.375, 3.5, 1.25, 0.0, -2.75, 0.5, 1.5, 0.0]
            .map(f32::to_bits);
        let (text, case) = (
            double_shader(expressions),
            Case { uniform: [&floats[..], &[1]].concat(), ..Case::default() },
        );
        let mut sample = Sample { case, ..Sample::new(Language::Glsl, Stage::Compute, text) };
        let module = sample.translate().unwrap();
        let inputs = Inputs::of_case(&module, &sample.case);
        let words = run(&module, &inputs).unwrap().buffers.into_values().next().unwrap();
        sample.case.expect = words[..4 * expressions.len()]
            .iter()
            .map(|word| Some(Literal::F32(word.unwrap())))
            .collect();
        assert_eq!(Examiner::stock().examine(&module, &[inputs]), Verdict::Equivalent, "{sample}");
        driver
            .check(&sample, &module)
            .unwrap_or_else(|failure| panic!("{failure}\n{expressions:#?}"));
    }
}

/// No driver judges this: on some processors, lavapipe rounds the double 1.5 to 1.
#[test]
fn a_double_halfway_between_two_integers_rounds_to_the_even_one() {
    let module = translate(Stage::Compute, Glsl::default(), &double_shader(&["roundEven(c)"]));
    let uniform = [[0.0; 4], [0.0; 4], [1.5f32, 2.5, -3.5, 0.0]].concat();
    let case = Case { uniform: uniform.into_iter().map(f32::to_bits).collect(), ..Case::default() };
    let outcome = run(&module, &Inputs::of_case(&module, &case)).unwrap();
    let words = outcome.buffers.into_values().next().unwrap();
    assert_eq!(words[..3], [2f32, 2.0, -4.0].map(|even| Some(even.to_bits())));
}

#[test]
fn doubles_keep_their_places_in_every_layout_and_interface() {
    let members = "float f; double d; dvec3 v; dmat2x3 m; layout(row_major) dmat3x2 r; dvec2 a[2]; S s[2]; ivec2 i;";
    for rules in ["std140", "std430", "scalar"] {
        assert_works(Stage::Compute, &format!(
            "#version 450\n#extension GL_EXT_scalar_block_layout : enable\nstruct S {{ bool b; double d; }}; shared dvec4 common_;
            layout({rules}) uniform U {{ {members} }} u; layout({rules}) buffer B {{ {members} }} b;
            void main() {{ int i = u.i.x & 1; b.m = transpose(u.r); b.r[i + 1][i] = u.m[i].z; b.r[0] = u.r[i]; b.v.zx = u.a[i]; b.a[i].y += u.v[i];
                b.s = u.s; common_[i] = b.d; b.d = common_[i] * b.v.y; dvec2 local[2] = u.a; local[i][i] = u.d; b.a[1 - i] = local[1]; }}"
        ));
    }
    assert_works(Stage::Vertex, "#version 450\nin dvec3 a; in dmat2 m; struct S { double d; dvec4 v[2]; float f; }; out S s; out dmat2x3 n;
        void main() { s = S(a.z, dvec4[](dvec4(m), a.xyzx), 1); n = outerProduct(a, m[1]); }");
}

const SUBGROUP_HEAD: &str = "#version 450
#extension all : warn
layout(local_size_x = 8) in; layout(binding = 0) buffer B { dvec2 d[8]; ivec2 o[8]; uint x[8]; }; shared uint seen[8];";

#[test]
fn subgroup_operations_keep_meaning() {
    let scans = ["", "Inclusive", "Exclusive"].iter().flat_map(|reach| {
        let arithmetic = ["Add", "Mul", "Min", "Max"].map(|op| format!("d[me] += subgroup{reach}{op}(d[me]) + subgroup{reach}{op}(v) + subgroup{reach}{op}(x[me]);"));
        let bits = ["And", "Or", "Xor"].map(|op| format!("v += subgroup{reach}{op}(v) + int(subgroup{reach}{op}(v.x > 1));"));
        arithmetic.into_iter().chain(bits)
    });
    let others = "v += subgroupClusteredAdd(v, 2) + subgroupBroadcast(v, 1) + subgroupBroadcastFirst(v) + subgroupShuffle(v, 3 - lane) + subgroupShuffleXor(v, 1);
        v += subgroupQuadBroadcast(v, 2) + subgroupQuadSwapHorizontal(v) + subgroupQuadSwapVertical(v) + subgroupQuadSwapDiagonal(v);
        ivec2 up = subgroupShuffleUp(v, 1), down = subgroupShuffleDown(v, 1); v += lane > 0 ? up : down;
        uvec4 votes = subgroupBallot(v.x % 2 == 0 || subgroupElect()) & (gl_SubgroupGeMask | gl_SubgroupLtMask | gl_SubgroupEqMask | gl_SubgroupGtMask | gl_SubgroupLeMask);
        x[me] = subgroupBallotBitCount(votes) + subgroupBallotInclusiveBitCount(votes) + subgroupBallotExclusiveBitCount(votes) + subgroupBallotFindLSB(votes)
            + subgroupBallotFindMSB(votes) + uint(subgroupInverseBallot(votes)) + uint(subgroupBallotBitExtract(votes, 2)) + gl_SubgroupID * gl_NumSubgroups * gl_SubgroupSize;
        v += ivec2(subgroupAll(v.x > 0), subgroupAny(v.y > 9)) + int(subgroupAllEqual(v));
        seen[me] = x[me]; subgroupMemoryBarrierShared(); subgroupBarrier(); x[me] = seen[me ^ 1];";
    let body: String = scans.chain([others.into()]).collect();
    assert_works(Stage::Compute, &format!("{SUBGROUP_HEAD}
        void main() {{ uint me = gl_LocalInvocationIndex, lane = gl_SubgroupInvocationID; ivec2 v = o[me]; {body} o[me] = v; }}"));
}

#[test]
fn a_scan_counts_the_invocations_that_it_should() {
    let text = format!("{SUBGROUP_HEAD}
        void main() {{ uint me = gl_LocalInvocationIndex; if (me == 0) subgroupElect(); barrier(); x[me] = 100 * subgroupExclusiveAdd(me) + subgroupClusteredMax(me, 2); }}");
    let module = translate(Stage::Compute, Glsl::default(), &text);
    let words =
        run(&module, &Inputs::generated(&module, 0)).unwrap().buffers.into_values().next().unwrap();
    assert_eq!(words[48..56], [1, 1, 103, 303, 5, 405, 907, 1507].map(Some));
}
