//! The description of a shader's interface.

use nanoshade::{MemoryIncludes, Options, Pipeline, ShaderModel};
use serde_json::{Value, json};

/// The JSON, which must be the same through every pipeline.
fn reflect(name: &str, text: &str) -> Value {
    reflect_for(None, name, text)
}

fn reflect_for(model: Option<ShaderModel>, name: &str, text: &str) -> Value {
    let all =
        [(Pipeline::Default, false), (Pipeline::Lowered, true)].map(|(pipeline, optimize)| {
            let mut options = Options::default();
            options.hlsl.shader_model = model;
            (options.reflect, options.pipeline, options.optimize) =
                (true, Some(pipeline), optimize);
            let compile = |options: &_| {
                nanoshade::compile(name, text, options, &mut MemoryIncludes::default()).unwrap()
            };
            let reflected = compile(&options);
            options.reflect = false;
            assert_eq!((reflected.spirv, None), {
                let plain = compile(&options);
                (plain.spirv, plain.reflection)
            });
            reflected.reflection.unwrap().to_json()
        });
    assert_eq!(all[0], all[1]);
    serde_json::from_str(&all[0]).unwrap()
}

#[test]
fn a_block_has_its_layout() {
    let shader = reflect("a.frag", "#version 450
        layout(set = 1, binding = 2) uniform Light { vec3 direction; layout(row_major) mat2 turns[2]; } light;
        layout(binding = 4) uniform usampler2DArray layers[3];
        layout(location = 3, component = 1) flat in int choice;
        layout(location = 1) out vec3 colour;
        void main() { colour = light.direction * light.turns[choice][0][0]; }");
    let vector = json!({"kind": "vector", "scalar": "f32", "lanes": 3});
    let matrix = json!({"kind": "matrix", "scalar": "f32", "columns": 2, "rows": 2, "stride": 16, "row_major": true});
    assert_eq!(
        shader,
        json!({
            "stage": "fragment",
            "inputs": [{"name": "choice", "type": {"kind": "scalar", "scalar": "i32"}, "location": 3, "component": 1, "qualifiers": ["flat"]}],
            "outputs": [{"name": "colour", "type": vector, "location": 1}],
            "resources": [
                {"name": "light", "set": 1, "binding": 2, "count": 1, "used": true, "kind": "uniform_buffer",
                 "block": {"name": "Light", "size": 72, "members": [
                    {"name": "direction", "offset": 0, "type": vector},
                    {"name": "turns", "offset": 16, "type": {"kind": "array", "length": 2, "stride": 32, "element": matrix}}]}},
                {"name": "layers", "set": 0, "binding": 4, "count": 3, "used": false, "kind": "combined_image_sampler",
                 "image": {"dimension": "2d", "scalar": "u32", "arrayed": true, "multisampled": false, "depth": false}}],
            "specialization_constants": [],
        })
    );
}

#[test]
fn a_compute_shader_has_its_size_and_constants() {
    let shader = reflect(
        "a.comp",
        "#version 450
        layout(local_size_x = 8, local_size_y = 2) in;
        layout(constant_id = 7) const float gain = 0.5;
        layout(constant_id = 3) const uint count = 4u;
        layout(push_constant) uniform Pushed { layout(offset = 8) float bias; };
        layout(binding = 0) writeonly buffer Data { uint head; float rest[]; } data;
        shared float scratch[count];
        void main() { scratch[0] = gain; data.rest[0] = scratch[0] + bias; }",
    );
    assert_eq!(shader["workgroup_size"], json!([8, 2, 1]));
    assert_eq!(
        shader["specialization_constants"],
        json!([
        {"id": 3, "name": "count", "scalar": "u32", "value": 4},
        {"id": 7, "name": "gain", "scalar": "f32", "value": 0.5}])
    );
    assert_eq!(shader["push_constants"]["members"][0]["offset"], 8);
    let data = &shader["resources"][0];
    assert_eq!((&data["block"]["size"], &data["qualifiers"]), (&json!(4), &json!(["write_only"])));
    assert_eq!(data["block"]["members"][1]["type"]["length"], Value::Null);
}

#[test]
fn a_signature_has_its_leaves() {
    let shader = reflect("a.vert.hlsl", "
        struct Vertex { float4 position : SV_Position; float2 uv : TEXCOORD1; };
        Vertex main(float4 position : POSITION) { Vertex v = { position, position.xy }; return v; }");
    assert_eq!(shader["outputs"][0]["built_in"], "Position");
    assert_eq!(shader["outputs"][1]["semantic"], "TEXCOORD1");
    assert_eq!(shader["outputs"][1]["location"], 0);
}

#[test]
fn a_shader_model_gives_the_registers_of_fxc() {
    let text = "Texture2D unused, pinned : register(t0), free; SamplerState s; AppendStructuredBuffer<int> list;
        float4 main() : SV_Target { list.Append(1); return free.Sample(s, 0) + pinned.Sample(s, 0); }";
    let shader = reflect_for(Some(ShaderModel::Sm5_0), "a.frag.hlsl", text);
    let brief =
        |one: &Value| json!([one["name"], one["used"], one["registers"], one["is_counter"]]);
    let found: Vec<_> = shader["resources"].as_array().unwrap().iter().map(brief).collect();
    let at = |class, number| json!([{"class": class, "number": number}]);
    // The render target takes u0.
    let wanted = json!([
        ["unused", false, null, null],
        ["pinned", true, at("t", 0), null],
        ["free", true, at("t", 1), null],
        ["s", true, at("s", 0), null],
        ["list", true, at("u", 1), null],
        ["list.counter", true, at("u", 1), true],
    ]);
    assert_eq!(json!(found), wanted);
}
