//! The `Aon9` chunk: how the runtime fills Direct3D 9's registers, and the code that reads them.

use crate::bytes::{Bytes, bits, nth};
use crate::listing::section;
use crate::{Result, Style, model_3};
use nanoshade_bytecode::table;

pub fn list(chunk: Bytes, style: Style) -> Result<String> {
    let [_, _, size, offset] = chunk.at(0)?.words()?;
    let code = model_3::list(chunk.at(offset)?.take(size as usize)?, style)?;
    let records = |number: u32, size| {
        let [count, offset] = chunk.at(16 + 4 * number)?.halves()?;
        chunk.table(offset, count, size)
    };
    let copies = mappings(
        "Constant buffer to DX9 shader constant mappings:",
        ["Target Reg", "Buffer", "Start Reg", "# of Regs", "Data Conversion"],
        records(0, 12)?,
        |mut record| {
            let ([buffer, row, count, target], kinds) = (record.halves()?, record.word()?);
            let kind = |lane: u32| nth("FLT BOOL INT UINT", bits(kinds, 8 * lane, 8), "conversion");
            let kinds = format!("({})", (0..4).map(kind).collect::<Result<Vec<_>>>()?.join(", "));
            Ok([
                format!("c{target}"),
                format!("cb{buffer}"),
                row.to_string(),
                count.to_string(),
                kinds,
            ])
        },
    )?;
    let counts = mappings(
        "Constant buffer to DX9 loop register mappings:",
        ["Target Reg", "Buffer", "Source Reg", "Component"],
        records(1, 8)?,
        |mut record| {
            let [buffer, row, lane, target] = record.halves()?;
            Ok([format!("i{target}"), format!("cb{buffer}"), row.to_string(), lane.to_string()])
        },
    )?;
    let samplers = mappings(
        "Sampler/Resource to DX9 shader sampler mappings:",
        ["Target Sampler", "Source Sampler", "Source Resource"],
        records(3, 4)?,
        |mut record| {
            let [texture, sampler, target, _] = record.word()?.to_le_bytes();
            Ok([format!("s{target}"), format!("s{sampler}"), format!("t{texture}")])
        },
    )?;
    let generated = mappings(
        "Runtime generated constant mappings:",
        ["Target Reg", "Constant Description"],
        records(4, 4)?,
        |mut record| match record.halves()? {
            [0, target] => Ok([format!("c{target}"), "Vertex Shader position offset".into()]),
            [kind, _] => Err(format!("{kind} is no constant of the runtime")),
        },
    )?;
    Ok(format!("{copies}{counts}{samplers}{generated}//\n// Level9 shader bytecode:\n//\n{code}"))
}

fn mappings<const N: usize>(
    title: &str,
    columns: [&str; N],
    records: Vec<Bytes>,
    row: fn(Bytes) -> Result<[String; N]>,
) -> Result<String> {
    let rows: Vec<_> = records.into_iter().map(row).collect::<Result<_>>()?;
    if rows.is_empty() {
        return Ok(String::new());
    }
    let width =
        |at: usize| rows.iter().map(|row| row[at].len()).fold(columns[at].len(), usize::max);
    let widths = std::array::from_fn(width);
    Ok(section(title, table(columns, widths, rows.into_iter())))
}
