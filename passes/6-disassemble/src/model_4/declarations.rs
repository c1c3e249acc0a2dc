//! The declarations of shader models 4 and 5.

use super::operands::Reader;
use super::{SHAPES, texel};
use crate::Result;
use crate::bytes::{bits, flags, nth};

const SYSTEM_VALUES: &str =
    "undefined position clip_distance cull_distance rendertarget_array_index
    viewport_array_index vertex_id primitive_id instance_id is_front_face sampleIndex
    finalQuadUeq0EdgeTessFactor finalQuadVeq0EdgeTessFactor finalQuadUeq1EdgeTessFactor
    finalQuadVeq1EdgeTessFactor finalQuadUInsideTessFactor finalQuadVInsideTessFactor
    finalTriUeq0EdgeTessFactor finalTriVeq0EdgeTessFactor finalTriWeq0EdgeTessFactor
    finalTriInsideTessFactor finalLineDetailTessFactor finalLineDensityTessFactor";
const INTERPOLATIONS: &str = "undefined constant linear linear_centroid linear_noperspective
    linear_noperspective_centroid linear_sample linear_noperspective_sample";
const GLOBAL_FLAGS: &str = "refactoringAllowed enableDoublePrecisionFloatOps forceEarlyDepthStencil
    enableRawAndStructuredBuffers skipOptimization enableMinimumPrecision enable11_1DoubleExtensions
    enable11_1ShaderExtensions allResourcesBound";

/// A declaration's whole name, and its operands.
pub fn read(stem: &str, token: u32, reader: &mut Reader) -> Result<(String, Vec<String>)> {
    let kind = stem.trim_start_matches("dcl_");
    if let Some(operands) = without_register(kind, bits(token, 11, 13), reader)? {
        return Ok((stem.into(), operands));
    }
    let (mut name, mut operands) = (stem.to_owned(), vec![reader.operand()?]);
    if matches!(kind, "resource" | "uav_typed") {
        let shape = nth(SHAPES, bits(token, 11, 5), "shape of texture")?;
        name += &format!("_{shape}");
        name.extend(shape.contains("ms").then(|| format!("({})", bits(token, 16, 7))));
    }
    if kind.starts_with("uav") {
        name.extend(flags("_glc _rov _opc", bits(token, 16, 2) | bits(token, 23, 1) << 2));
    }
    match kind {
        "resource" | "uav_typed" => name += &format!(" {}", texel(reader.rest.word()?)?),
        "constantbuffer" => {
            operands[0] = operands[0].trim_end_matches(".xyzw").into();
            operands.push(nth("immediateIndexed dynamicIndexed", bits(token, 11, 1), "")?.into());
        }
        "sampler" => {
            let mode = nth("mode_default mode_comparison mode_mono", bits(token, 11, 4), "mode")?;
            operands.push(mode.into());
        }
        _ if kind.starts_with("input_ps") => {
            let mode = nth(INTERPOLATIONS, bits(token, 11, 4), "interpolation")?;
            name += &format!(" {}", mode.replace('_', " "));
        }
        _ => {}
    }
    if kind.ends_with("_sgv") || kind.ends_with("_siv") {
        operands.push(nth(SYSTEM_VALUES, reader.rest.word()?, "system value")?.into());
    }
    let mut numbers: Vec<_> = reader.rest.rest().iter().map(u32::to_string).collect();
    let is_bound =
        ["resource", "uav", "constantbuffer", "sampler"].iter().any(|of| kind.starts_with(of));
    if let Some(space) = numbers.last_mut().filter(|_| is_bound && reader.has_ranges) {
        space.insert_str(0, "space=");
    }
    Ok((name, [operands, numbers].concat()))
}

/// The operands of a declaration, if it is of a kind that names no register.
fn without_register(kind: &str, controls: u32, reader: &mut Reader) -> Result<Option<Vec<String>>> {
    const TOPOLOGIES: &str = "- pointlist linelist linestrip trianglelist trianglestrip";
    const PARTITIONS: &str = "- integer pow2 fractional_odd fractional_even";
    let named = |names, what| nth(names, controls, what).map(String::from);
    Ok(Some(vec![match kind {
        "globalFlags" => flags(GLOBAL_FLAGS, controls).join(" | "),
        "outputtopology" => named(TOPOLOGIES, "topology")?,
        "inputprimitive" if controls >= 8 => format!("patch{}", controls - 7),
        "inputprimitive" => named("- point line triangle - - lineadj triangleadj", "primitive")?,
        "input_control_point_count" | "output_control_point_count" => controls.to_string(),
        "tessellator_domain" => format!("domain_{}", named("- isoline tri quad", "domain")?),
        "tessellator_partitioning" => {
            format!("partitioning_{}", named(PARTITIONS, "partitioning")?)
        }
        "tessellator_output_primitive" => {
            format!("output_{}", named("- point line triangle_cw triangle_ccw", "primitive")?)
        }
        "hs_max_tessfactor" => format!("l({:.6})", f32::from_bits(reader.rest.word()?)),
        "indexableTemp" => {
            let [number, length, lanes] = reader.rest.words()?;
            format!("x{number}[{length}], {lanes}")
        }
        "temps"
        | "maxout"
        | "gsinstances"
        | "thread_group"
        | "function_body"
        | "function_table"
        | "interface"
        | "hs_fork_phase_instance_count"
        | "hs_join_phase_instance_count" => {
            return Ok(Some(reader.rest.rest().iter().map(u32::to_string).collect()));
        }
        _ => return Ok(None),
    }]))
}
