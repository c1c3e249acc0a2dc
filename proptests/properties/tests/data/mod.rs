//! Small shaders that put each shape of data through each way to hold, move and reach it.
//!
//! They have the forms that only one of the languages has, which generated shaders cannot.

mod types;

use super::Language::{self, Glsl, Hlsl};
use super::Stage::{self, Compute, Fragment, Geometry, Vertex};
use types::Type;

pub type Shader = (Language, Stage, String);

fn glsl(stage: Stage, globals: &str, body: &str) -> Shader {
    let head = "#version 450\n#extension GL_EXT_scalar_block_layout : require";
    (Glsl, stage, format!("{head}\n{globals}\nvoid main() {{\n{body}}}\n"))
}

fn hlsl(stage: Stage, globals: &str, parameters: &str, body: &str) -> Shader {
    let threads = if stage == Compute { "[numthreads(2, 2, 1)] " } else { "" };
    (Hlsl, stage, format!("{globals}\n{threads}void main({parameters}) {{\n{body}}}\n"))
}

/// Each type in each kind of GLSL buffer: copied whole, read and written by cell, and compared.
pub fn buffers() -> Vec<Shader> {
    const SOURCES: [&str; 4] = ["plain.v", "tight[n].v", "pushed.v", "open[n].v[1]"];
    let shader = |ty: &Type| {
        let Type { declarations, name, scalar, cells, .. } = ty;
        let globals = format!(
            "{declarations}layout(binding = 0) buffer Results {{
  int given, count; {name} whole[4]; {scalar} cells[5][{cells}]; bool same[{cells}], alike;
}};
layout(binding = 1) uniform Plain {{ float f; {name} v; }} plain;
layout(binding = 2, scalar, row_major) uniform Tight {{ float f; {name} v; }} tight[2];
layout(push_constant) uniform Pushed {{ vec4 f[2]; {name} v; }} pushed;
layout(binding = 3, row_major) buffer Open {{ vec4 f[9]; {name} v[]; }} open[2];
{name} copy({name} x) {{ return x; }}"
        );
        let (mut body, mut reads) = ("int n = given & 1;\n".to_owned(), String::new());
        for (at, source) in SOURCES.iter().enumerate() {
            body += &format!("whole[{at}] = {source};\n");
            reads += &format!("cells[{at}][k] = {source}@; ");
        }
        body +=
            &format!("count = open[n].v.length();\n{name} x = plain.v;\nalike = x == plain.v;\n");
        body += &ty.each_cell(&format!(
            "{reads}cells[4][k] = copy(x)@; open[1 - n].v[n]@ = x@;
  {name} y = x; y@ = {scalar}(!bool(y@)); same[k] = x == y;"
        ));
        glsl(Compute, &globals, &body)
    };
    types::all(Glsl).iter().map(shader).collect()
}

/// Each HLSL type cast to each aggregate that it can fill, and made from one scalar.
pub fn casts() -> Vec<Shader> {
    let all = types::all(Hlsl);
    let declarations: String = all.iter().map(|ty| &*ty.declarations).collect();
    let shader = |from: &Type| {
        // Much smaller targets see nothing that the larger ones do not.
        let fits = |to: &&Type| {
            from.is_aggregate
                && to.is_aggregate
                && (from.words * 2 / 3..=from.words).contains(&to.words)
        };
        let mut members = format!("{} filled; ", from.name);
        let mut body = format!("if (id > 0) return;\nresults[0].filled = ({})single;\n", from.name);
        for Type { name, .. } in all.iter().filter(fits) {
            members += &format!("{name} as{name}; ");
            body += &format!("results[0].as{name} = ({name})given;\n");
        }
        let globals = format!(
            "{declarations}struct Results {{ {members}}};
RWStructuredBuffer<Results> results : register(u0);
cbuffer Given : register(b1) {{ float single; {} given; }};",
            from.name
        );
        hlsl(Compute, &globals, "uint id : SV_GroupIndex", &body)
    };
    all.iter().map(shader).collect()
}

/// Each size of matrix resized to each other, made from a scalar, and inverted if it is square.
pub fn matrices() -> Vec<Shader> {
    let sizes = || (2..=4).flat_map(|columns| (2..=4).map(move |rows| (columns, rows)));
    let shader = |(columns, rows)| {
        let ty = format!("mat{columns}x{rows}");
        let mut members = format!("{ty} given, diagonal, inverted; float scalar; ");
        let mut body = format!("diagonal = {ty}(scalar);\n");
        for (c, r) in sizes() {
            members += &format!("mat{c}x{r} as{c}{r}; ");
            body += &format!("as{c}{r} = mat{c}x{r}(given);\n");
        }
        if columns == rows {
            // A heavy diagonal keeps the matrix far from singular.
            body += &format!("{ty} m = given + {ty}(8.0);\n");
            body += "inverted = inverse(m);\nscalar = determinant(m);\n";
        }
        glsl(Compute, &format!("layout(binding = 0) buffer Results {{ {members}}};"), &body)
    };
    sizes().map(shader).collect()
}

/// Each short type as an input and an output: of HLSL, and for each vertex in GLSL.
pub fn stage_variables() -> Vec<Shader> {
    let sum = |ty: &Type, input: &str| {
        "sum = 0.0;\n".to_owned() + &ty.each_cell(&format!("sum = sum * 1.25 + float({input}@);"))
    };
    let mut shaders = Vec::new();
    for ty @ Type { declarations, name, .. } in types::all(Hlsl).iter().filter(|ty| !ty.is_long) {
        let globals = format!("{declarations}cbuffer Given {{ {name} given; }};");
        let parameters = format!("{name} x : X, out {name} y : Y, out float sum : SUM");
        shaders.push(hlsl(Vertex, &globals, &parameters, &(sum(ty, "x") + "y = given;\n")));
    }
    for ty in types::all(Glsl).iter().filter(|ty| !ty.is_long && ty.scalar != "bool") {
        let Type { declarations, name, .. } = ty;
        let globals = format!(
            "{declarations}layout(triangles) in; layout(points, max_vertices = 3) out;
layout(location = 0) in {name} x[3];
layout(location = 0) out float sum; layout(location = 1) out {name} y;"
        );
        let each = sum(ty, "x[v]") + "y = x[2 - v];\nEmitVertex();";
        shaders.push(glsl(
            Geometry,
            &globals,
            &format!("for (int v = 0; v < 3; v++) {{ {each} }}\n"),
        ));
    }
    shaders
}

/// HLSL's system values, with each scalar and number of lanes that they may be given.
pub fn system_values() -> Vec<Shader> {
    let mut shaders = Vec::new();
    for scalar in ["uint", "int", "float", "bool"] {
        let inputs = [
            (Vertex, "SV_VertexID", "X"),
            (Fragment, "SV_IsFrontFace", "SV_Target"),
            (Fragment, "SV_Coverage", "SV_Target"),
        ];
        for (stage, input, output) in inputs {
            let parameters = format!("{scalar} x : {input}, out float y : {output}");
            shaders.push(hlsl(stage, "", &parameters, "y = x;\n"));
        }
        for output in ["SV_Coverage", "SV_Depth"] {
            let parameters = format!("nointerpolation uint x : X, out {scalar} y : {output}");
            shaders.push(hlsl(Fragment, "", &parameters, "y = x;\n"));
        }
        for lanes in 1..=3 {
            let globals = format!("RWStructuredBuffer<float{lanes}> results;");
            let parameters =
                format!("{scalar}{lanes} x : SV_GroupThreadID, uint id : SV_GroupIndex");
            shaders.push(hlsl(Compute, &globals, &parameters, "results[id] = x;\n"));
        }
    }
    shaders
}

/// Each number of distances at each index, and each way to share them between two HLSL semantics.
pub fn distances() -> Vec<Shader> {
    let mut shaders = Vec::new();
    for count in 1..=8 {
        let given = "layout(binding = 0) uniform Given { float given[8]; };";
        let each = |body| format!("for (int k = 0; k < {count}; k++) {body}\n");
        let globals = format!("{given}\nout float gl_ClipDistance[{count}];");
        let last = format!("gl_ClipDistance[{count} - 1] += 1.0;\n");
        shaders.push(glsl(Vertex, &globals, &(each("gl_ClipDistance[k] = given[k];") + &last)));
        let globals =
            format!("in float gl_CullDistance[{count}];\nlayout(location = 0) out float y;");
        let first = format!("y = gl_CullDistance[{count} - 1];\n");
        shaders.push(glsl(
            Fragment,
            &globals,
            &(first + &each("y = y * 1.25 + gl_CullDistance[k];")),
        ));
    }
    let parts = [("float", ""), ("float3", ""), ("float", "[2]"), ("float2", "[2]")];
    for ((a, m), (b, n)) in parts.into_iter().flat_map(|a| parts.map(|b| (a, b))) {
        let globals = format!(
            "struct Distances {{ {a} a{m} : SV_ClipDistance0; {b} b{n} : SV_ClipDistance2; }};
struct Plain {{ {a} a{m} : A; {b} b{n} : B; }};"
        );
        shaders.push(hlsl(Vertex, &globals, "Plain x, out Distances y", "y = (Distances)x;\n"));
        let parameters =
            format!("Distances x, out {a} y{m} : SV_Target0, out {b} z{n} : SV_Target2");
        shaders.push(hlsl(Fragment, &globals, &parameters, "y = x.a;\nz = x.b;\n"));
    }
    shaders
}

/// Each way to interpolate each kind of part of an input.
pub fn interpolations() -> Vec<Shader> {
    let places = "v v.y v[k] v.wx v.wzx.yx v.wzx[k] v.wzx[1] a[k] a[1].y a[k][k] m[k] m[1][k] \
        gl_ClipDistance[5] gl_ClipDistance[k+3]";
    let globals = "layout(location = 0) in vec4 v; layout(location = 1) in vec3 a[3];
layout(location = 4) in mat3 m; in float gl_ClipDistance[6];
layout(location = 0) out vec4 y;
vec4 lanes(float x) { return vec4(x); } vec4 lanes(vec2 x) { return x.xyxy; }
vec4 lanes(vec3 x) { return x.xyzx; } vec4 lanes(vec4 x) { return x; }";
    let shader = |place| {
        let calls = [("Centroid", ""), ("Sample", ", k"), ("Offset", ", vec2(0.25, 0.0)")]
            .map(|(at, operand)| format!("interpolateAt{at}({place}{operand})"));
        let body = format!(
            "y = vec4(0.0);\nfor (int k = 0; k < 3; k++) y = y * 1.25 + lanes({});\n",
            calls.join(" + ")
        );
        glsl(Fragment, globals, &body)
    };
    places.split_whitespace().map(shader).collect()
}

/// Each way for two invocations to share out the lanes of a vector, with no barrier between them.
pub fn shared_lanes() -> Vec<Shader> {
    let globals = "layout(local_size_x = 2) in;
layout(binding = 0) buffer Results { ivec4 stored, copied; int old[2]; };
shared ivec4 held;";
    let shader = |owners: u32| {
        let [first, second] = [0, 1].map(|id| {
            let lanes = (0..4).rev().filter(|lane| owners >> lane & 1 == id);
            let own: String = lanes.map(|lane| char::from(b"xyzw"[lane])).collect();
            let lane = &own[..1];
            format!(
                "held.{own} = stored.{own} + 1; stored.{own} += held.{own};
  old[{id}] = atomicCompSwap(stored.{lane}, 1, -7) + atomicMin(held.{lane}, -1);"
            )
        });
        let body = format!(
            "if (gl_LocalInvocationIndex == 0u) {{ {first} }} else {{ {second} }}
barrier();
if (gl_LocalInvocationIndex == 0u) copied = held;\n"
        );
        glsl(Compute, globals, &body)
    };
    (1..15).map(shader).collect()
}

/// Each place for a specialisation constant among the lengths of an array, in each kind of memory.
pub fn specialised_lengths() -> Vec<Shader> {
    let mut shaders = Vec::new();
    for (outer, inner) in [("N", "2"), ("2", "N"), ("N", "N + 1")] {
        for storage in ["", "shared "] {
            let globals = format!(
                "layout(constant_id = 0) const int N = 3;
layout(binding = 0) buffer Results {{ int sum; }};
layout(binding = 1) uniform Given {{ int first; ivec2 given[N]; }};
{storage}ivec2 cells[{outer}][{inner}];"
            );
            let each =
                format!("for (int i = 0; i < {outer}; i++) for (int j = 0; j < {inner}; j++)");
            let body = format!(
                "{each} cells[i][j] = given[(i + j) % N] + 5 * i + j;
{each} sum = sum * 3 + cells[i][j].x - 2 * cells[i][j].y;\n"
            );
            shaders.push(glsl(Compute, &globals, &body));
        }
    }
    shaders
}
