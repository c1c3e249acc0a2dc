//! Direct3D 9's clip planes and point state for later shader models, as a geometry shader.

use crate::judges::FixedFunctions;
use nanoshade_compiler::Compiled;
use nanoshade_reflect::{Scalar, Variable};

/// A field for an output of the vertex shader.
fn field(number: usize, output: &Variable) -> Option<String> {
    let ((scalar, 1, lanes), semantic) = (output.ty.shape()?, output.semantic.as_ref()?) else {
        return None;
    };
    let scalar = match scalar {
        Scalar::I32 => "int",
        Scalar::U32 => "uint",
        _ => "float",
    };
    Some(format!("{scalar}{lanes} f{number} : {semantic};"))
}

/// The source of a stage that clips triangles, or that makes a square of each point. `size` is the target's.
/// There is none unless the vertex shader gives a position, and only scalars and vectors.
pub fn geometry(
    fixed: &FixedFunctions,
    vertex: &Compiled,
    [width, height]: [u32; 2],
) -> Option<String> {
    let outputs = &vertex.reflection.as_ref()?.outputs;
    let fields: String =
        outputs.iter().enumerate().map(|(at, of)| field(at, of)).collect::<Option<_>>()?;
    let named = |start: &'static str| {
        let has_it = move |of: &Variable| {
            of.semantic.as_ref().is_some_and(|name| name.to_uppercase().starts_with(start))
        };
        outputs.iter().enumerate().filter(move |of| has_it(of.1)).map(|of| format!("o.v.f{}", of.0))
    };
    let position = named("SV_POSITION").next()?;
    let (mut distances, mut each) = (String::new(), String::new());
    let planes = Vec::from_iter(fixed.clip_planes.values());
    for (row, planes) in planes.chunks(4).enumerate() {
        distances += &format!("float{} d{row} : SV_ClipDistance{row};", planes.len());
        for (lane, [x, y, z, w]) in planes.iter().enumerate() {
            each +=
                &format!("o.d{row}[{lane}] = dot({position}, float4({x:?}, {y:?}, {z:?}, {w:?}));");
        }
    }
    let (input, count, vertex) = match fixed.point_size {
        None => ("triangle Vertex v[3]", 3, "o.v = v[i];".into()),
        Some([size, least, most]) => {
            let sprites = named("TEXCOORD").filter(|_| fixed.has_sprites);
            let sprites =
                String::from_iter(sprites.map(|set| format!("{set} = float4(corner, 0, 1);")));
            let reach = size.max(least).min(most);
            let moved = format!(
                "{position}.xy += (corner * 2 - 1) * float2({reach:?} / {width}, -{reach:?} / {height}) * {position}.w;"
            );
            (
                "point Vertex v[1]",
                4,
                format!("o.v = v[0]; float2 corner = float2(i & 1, i >> 1); {moved} {sprites}"),
            )
        }
    };
    Some(format!(
        "struct Vertex {{ {fields} }}; struct Made {{ Vertex v; {distances} }};
        [maxvertexcount({count})] void main({input}, inout TriangleStream<Made> stream) {{
            for (int i = 0; i < {count}; i++) {{ Made o; {vertex} {each} stream.Append(o); }}
        }}"
    ))
}
