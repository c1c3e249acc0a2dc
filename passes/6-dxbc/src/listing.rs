//! Assembly, under the tables that fxc puts in its comments.

use crate::container::{sides, sorted, stage_codes};
use crate::definitions::is_used;
use crate::elements::{Element, NO_REGISTER};
use crate::internal::*;
use crate::resources::{Bound, Kind, dimension};
use nanoshade_bytecode::{Description, Notes, letters, table};

pub fn list(e: &Emitter, code: &[Instruction]) -> String {
    let (mut notes, bounds) = (Notes::default(), &e.resources.all);
    let features = crate::features::needed(e).into_iter().map(|(_, name)| format!("      {name}"));
    notes.section("Note: shader requires additional functionality:", features.collect());
    let buffers = bounds.iter().filter(|bound| bound.kind.has_constants()).flat_map(buffer);
    notes.section("Buffer Definitions:", buffers.collect());
    if !bounds.is_empty() {
        notes.section(
            "Resource Bindings:",
            table(
                ["Name", "Type", "Format", "Dim", "HLSL Bind", "Count"],
                [30, 10, 7, 11, 14, 6],
                bounds.iter().map(binding),
            ),
        );
    }
    for &side in sides(e.header.stage) {
        let rows = sorted(e.interface.elements(side)).into_iter().map(element);
        let lines = table(
            ["Name", "Index", "Mask", "Register", "SysValue", "Format", "Used"],
            [20, 5, 6, 8, 8, 7, 6],
            rows,
        );
        notes.section(
            ["Input signature:", "Output signature:", "Patch Constant signature:"][side as usize],
            lines,
        );
    }
    let mut text = notes.text();
    let ((major, minor), mut depth) = (e.options.model.version(), 0);
    text += &format!("{}_{major}_{minor}\n", stage_codes(e.header.stage).0);
    for instruction in code {
        depth -= usize::from(matches!(&*instruction.name, "else" | "endif" | "endloop"));
        text += &format!("{}{instruction}\n", "  ".repeat(depth));
        depth += usize::from(matches!(&*instruction.name, "else" | "if_z" | "if_nz" | "loop"));
    }
    let slots = code.iter().filter(|instruction| !instruction.is_declaration()).count();
    text + &format!("// Approximately {slots} instruction slots used\n")
}

fn buffer(bound: &Bound) -> Vec<String> {
    let mut lines = vec![format!("{} {}", binding(bound)[1], bound.name), "{".into()];
    for member in bound.members.iter().flat_map(|block| &block.members) {
        let (size, unused) =
            (Description::of(member).size, if is_used(bound, member) { "" } else { " [unused]" });
        lines.push(format!(
            "  {:<34} // Offset: {:>4} Size: {size:>5}{unused}",
            Description::of(member).declare(&member.name),
            member.offset
        ));
    }
    lines.push("}".into());
    lines
}

fn binding(bound: &Bound) -> [String; 6] {
    let (view, access) = if bound.file == File::UAV { ("UAV", "r/w") } else { ("texture", "r/o") };
    let (kind, format, shape) = match bound.kind {
        Kind::Constants => ("cbuffer", "NA", "NA"),
        Kind::TextureConstants => ("tbuffer", "NA", "NA"),
        Kind::Sampler => {
            (if bound.usage.compares == Some(true) { "sampler_c" } else { "sampler" }, "NA", "NA")
        }
        Kind::Image(image) => {
            (view, bound.texel(image).0, dimension(image).0.trim_start_matches("texture"))
        }
        Kind::Words(stride) => (view, if stride.is_some() { "struct" } else { "byte" }, access),
    };
    let space = if bound.space > 0 { format!(",space{}", bound.space) } else { String::new() };
    let suffix = |number: Option<u32>| number.map(|number| number.to_string()).unwrap_or_default();
    let lanes = bound.lanes().filter(|&lanes| lanes > 1).map(u32::from);
    [
        bound.name,
        kind,
        &(format.to_owned() + &suffix(lanes)),
        &(shape.to_owned() + &suffix(bound.samples())),
        &format!("{}{}{space}", bound.file.0, bound.first),
        &bound.count.map_or("unbounded".into(), |count| count.to_string()),
    ]
    .map(String::from)
}

fn element(element: &Element) -> [String; 7] {
    const SYSTEM_VALUES: [&str; 17] = [
        "NONE", "POS", "CLIPDST", "CULLDST", "RTINDEX", "VPINDEX", "VERTID", "PRIMID", "INSTID",
        "FFACE", "SAMPLE", "QUADEDGE", "QUADINT", "TRIEDGE", "TRIINT", "LINEDET", "LINEDEN",
    ];
    let (name, index) = &element.semantic;
    let system = if name.eq_ignore_ascii_case("SV_Target") {
        "TARGET"
    } else {
        SYSTEM_VALUES[element.system.map_or(0, |system| system.number) as usize]
    };
    let register =
        if element.register == NO_REGISTER { "N/A".into() } else { element.register.to_string() };
    let format =
        Description::of_type(&nanoshade_reflect::Type::Scalar { scalar: element.scalar }, false)
            .name;
    [
        name.clone(),
        index.to_string(),
        letters(element.mask()),
        register,
        system.into(),
        format,
        letters(element.used),
    ]
}
