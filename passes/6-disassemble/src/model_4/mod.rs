//! The tokens of shader models 4 and 5.

mod declarations;
mod operands;

use crate::bytes::{Bytes, bits, flags, nth};
use crate::listing::Listing;
use crate::{Result, Style};
use operands::Reader;

/// The instructions in the order of their opcodes.
const OPCODES: &str =
    "add and break breakc call callc case continue continuec cut default deriv_rtx
    deriv_rty discard div dp2 dp3 dp4 else emit emit_then_cut endif endloop endswitch eq exp frc
    ftoi ftou ge iadd if ieq ige ilt imad imax imin imul ine ineg ishl ishr itof label ld ldms log
    loop lt mad min max customdata mov movc mul ne nop not or resinfo ret retc round_ne round_ni
    round_pi round_z rsq sample sample_c sample_c_lz sample_l sample_d sample_b sqrt switch sincos
    udiv ult uge umul umad umax umin ushr utof xor dcl_resource dcl_constantbuffer dcl_sampler
    dcl_indexrange dcl_outputtopology dcl_inputprimitive dcl_maxout dcl_input dcl_input_sgv
    dcl_input_siv dcl_input_ps dcl_input_ps_sgv dcl_input_ps_siv dcl_output dcl_output_sgv
    dcl_output_siv dcl_temps dcl_indexableTemp dcl_globalFlags - lod gather4 samplepos sampleinfo -
    hs_decls hs_control_point_phase hs_fork_phase hs_join_phase emit_stream cut_stream
    emit_then_cut_stream fcall bufinfo deriv_rtx_coarse deriv_rtx_fine deriv_rty_coarse
    deriv_rty_fine gather4_c gather4_po gather4_po_c rcp f32tof16 f16tof32 uaddc usubb countbits
    firstbit_hi firstbit_lo firstbit_shi ubfe ibfe bfi bfrev swapc dcl_stream dcl_function_body
    dcl_function_table dcl_interface dcl_input_control_point_count dcl_output_control_point_count
    dcl_tessellator_domain dcl_tessellator_partitioning dcl_tessellator_output_primitive
    dcl_hs_max_tessfactor dcl_hs_fork_phase_instance_count dcl_hs_join_phase_instance_count
    dcl_thread_group dcl_uav_typed dcl_uav_raw dcl_uav_structured dcl_tgsm_raw dcl_tgsm_structured
    dcl_resource_raw dcl_resource_structured ld_uav_typed store_uav_typed ld_raw store_raw
    ld_structured store_structured atomic_and atomic_or atomic_xor atomic_cmp_store atomic_iadd
    atomic_imax atomic_imin atomic_umax atomic_umin imm_atomic_alloc imm_atomic_consume
    imm_atomic_iadd imm_atomic_and imm_atomic_or imm_atomic_xor imm_atomic_exch imm_atomic_cmp_exch
    imm_atomic_imax imm_atomic_imin imm_atomic_umax imm_atomic_umin sync dadd dmax dmin dmul deq dge
    dlt dne dmov dmovc dtof ftod eval_snapped eval_sample_index eval_centroid dcl_gsinstances abort
    debug_break - ddiv dfma drcp msad dtoi dtou itod utod - gather4_s gather4_c_s gather4_po_s
    gather4_po_c_s ld_s ldms_s ld_uav_typed_s ld_raw_s ld_structured_s sample_l_s sample_c_lz_s
    sample_cl_s sample_b_cl_s sample_d_cl_s sample_c_cl_s check_access_fully_mapped";

const SHAPES: &str = "- buffer texture1d texture2d texture2dms texture3d texturecube texture1darray
    texture2darray texture2dmsarray texturecubearray raw_buffer structured_buffer";

pub fn list(program: Bytes, style: Style) -> Result<String> {
    let [version, length] = program.at(0)?.words()?;
    let stage = nth("ps vs gs hs ds cs", version >> 16, "stage")?;
    let profile = format!("{stage}_{}_{}", bits(version, 4, 4), bits(version, 0, 4));
    let all = program.at(0)?.take((length as usize).saturating_mul(4))?;
    let (mut listing, mut rest) = (Listing::new(style, 0, &profile), all.at(8)?);
    while !rest.0.is_empty() {
        let (offset, token) = (all.0.len() - rest.0.len(), rest.at(0)?.word()?);
        let stem = nth(OPCODES, bits(token, 0, 11), "opcode")?;
        // What may be too long for the token has its length in the next.
        let is_long = stem == "customdata" || bits(token, 24, 7) == 0;
        let length = if is_long { rest.at(4)?.word()?.max(2) } else { bits(token, 24, 7) };
        let own = rest.take((length as usize).saturating_mul(4))?;
        let rest = own.at(if is_long { 8 } else { 4 })?;
        let mut reader = Reader { rest, style, has_ranges: version & 255 >= 0x51 };
        let (name, operands) = match stem {
            "customdata" => data(token, &mut reader),
            _ if stem.starts_with("dcl_") => declarations::read(stem, token, &mut reader)?,
            _ => instruction(stem, token, &mut reader)?,
        };
        listing.line(offset, &own.at(0)?.rest(), &name, &operands);
    }
    Ok(format!("{}// Approximately {} instruction slots used\n", listing.text, listing.count))
}

fn data(token: u32, reader: &mut Reader) -> (String, Vec<String>) {
    const CONSTANTS: u32 = 3;
    let words = reader.rest.rest();
    if token >> 11 != CONSTANTS {
        return (format!("// {} words of data of class {}", words.len(), token >> 11), Vec::new());
    }
    let rows: Vec<_> =
        words.chunks(4).map(|row| format!("{{ {} }}", reader.numbers(row))).collect();
    ("dcl_immediateConstantBuffer".into(), vec![format!("{{ {} }}", rows.join(",\n    "))])
}

fn instruction(stem: &str, token: u32, reader: &mut Reader) -> Result<(String, Vec<String>)> {
    let suffix = match stem {
        "if" | "breakc" | "callc" | "continuec" | "retc" | "discard" => {
            ["_z", "_nz"][bits(token, 18, 1) as usize].into()
        }
        "resinfo" => ["", "_rcpFloat", "_uint", "_uint"][bits(token, 11, 2) as usize].into(),
        "sampleinfo" => flags("_uint", bits(token, 11, 1)).concat(),
        "sync" => flags("_uglobal _ugroup _g _t", bits(token, 11, 4).reverse_bits() >> 28).concat(),
        _ => String::new(),
    };
    let (mut name, mut details, mut extension) = (stem.to_owned(), String::new(), token);
    while extension >> 31 == 1 {
        extension = reader.rest.word()?;
        match bits(extension, 0, 6) {
            1 => {
                let [u, v, w] = [9, 13, 17].map(|at| (extension << (28 - at)).cast_signed() >> 28);
                name += "_aoffimmi";
                details += &format!("({u},{v},{w})");
            }
            2 => {
                let (shape, stride) =
                    (nth(SHAPES, bits(extension, 6, 5), "shape")?, bits(extension, 11, 12));
                let stride = if stride > 0 { format!(", stride={stride}") } else { String::new() };
                name += "_indexable";
                details += &format!("({shape}{stride})");
            }
            3 => details += &texel(extension >> 6)?,
            other => return Err(format!("{other} is no extension of an opcode")),
        }
    }
    name += &(details + &suffix);
    if stem != "sync" && bits(token, 13, 1) == 1 {
        name += "_sat";
    }
    match bits(token, 19, 4) as u8 {
        0 => {}
        15 => name += " [precise]",
        mask => name += &format!(" [precise({})]", crate::text::letters(mask)),
    }
    let mut operands = Vec::new();
    if stem == "fcall" {
        operands.push(reader.rest.word()?.to_string());
    }
    while !reader.rest.0.is_empty() {
        operands.push(reader.operand()?);
    }
    Ok((name, operands))
}

/// The types of the four components of a texel.
fn texel(types: u32) -> Result<String> {
    const TYPES: &str = "- unorm snorm sint uint float mixed double <continued> <unused>";
    let names = (0..4).map(|lane| nth(TYPES, bits(types, 4 * lane, 4), "type of texel"));
    Ok(format!("({})", names.collect::<Result<Vec<_>>>()?.join(",")))
}
