//! The `Aon9` chunk: how the runtime fills Direct3D 9's registers, and the code that reads them.

use crate::bytes::{Bytes, bits, nth};
use crate::listing::section;
use crate::text::table;
use crate::{Result, Style, model_3};

/// The Direct3D 9 half of a `level_9` shader. Each row of a table starts with the register that it fills.
#[derive(Clone, Debug)]
pub struct Level9<'a> {
    /// Its tokens.
    pub code: &'a [u8],
    /// The first `c` register, the buffer, the first row there, the number of rows, and a byte for
    /// each component: 0 for a float, 1 for a `bool`, 2 for an `int` and 3 for a `uint`.
    pub constants: Vec<[u32; 5]>,
    /// The `i` register, and the buffer, row and component of its count.
    pub counts: Vec<[u32; 4]>,
    /// The `s` register, and the sampler and texture that it is made of.
    pub samplers: Vec<[u32; 3]>,
    /// The `c` registers for what is added to a vertex's position.
    pub position_offsets: Vec<u32>,
}

impl<'a> Level9<'a> {
    /// Reads the contents of the chunk.
    pub fn read(chunk: &'a [u8]) -> Result<Self> {
        let chunk = Bytes(chunk);
        let [_, _, size, offset] = chunk.at(0)?.words()?;
        let records = |number: u32, size| {
            let [count, offset] = chunk.at(16 + 4 * number)?.halves()?;
            chunk.table(offset, count, size).map(Vec::into_iter)
        };
        let constants = |mut record: Bytes| {
            let [buffer, row, count, target] = record.halves()?;
            Ok([target, buffer, row, count, record.word()?])
        };
        let count = |mut record: Bytes| {
            record.halves().map(|[buffer, row, lane, target]| [target, buffer, row, lane])
        };
        let sampler = |mut record: Bytes| {
            record.word().map(|word| [16, 8, 0].map(|first| bits(word, first, 8)))
        };
        let generated = |mut record: Bytes| match record.halves()? {
            [0, target] => Ok(target),
            [kind, _] => Err(format!("{kind} is no constant of the runtime")),
        };
        Ok(Self {
            code: chunk.at(offset)?.take(size as usize)?.0,
            constants: records(0, 12)?.map(constants).collect::<Result<_>>()?,
            counts: records(1, 8)?.map(count).collect::<Result<_>>()?,
            samplers: records(3, 4)?.map(sampler).collect::<Result<_>>()?,
            position_offsets: records(4, 4)?.map(generated).collect::<Result<_>>()?,
        })
    }

    pub(crate) fn list(&self, style: Style) -> Result<String> {
        let constants = self.constants.iter().map(|&[target, buffer, row, count, kinds]| {
            let kinds = kinds
                .to_le_bytes()
                .map(|kind| nth("FLT BOOL INT UINT", kind.into(), "").unwrap_or("?"));
            [
                format!("c{target}"),
                format!("cb{buffer}"),
                row.to_string(),
                count.to_string(),
                format!("({})", kinds.join(", ")),
            ]
        });
        let counts = self.counts.iter().map(|[target, buffer, row, lane]| {
            [format!("i{target}"), format!("cb{buffer}"), row.to_string(), lane.to_string()]
        });
        let samplers = self.samplers.iter().map(|[target, sampler, texture]| {
            [format!("s{target}"), format!("s{sampler}"), format!("t{texture}")]
        });
        let offsets = self
            .position_offsets
            .iter()
            .map(|target| [format!("c{target}"), "Vertex Shader position offset".into()]);
        let parts = [
            mappings(
                "Constant buffer to DX9 shader constant mappings:",
                ["Target Reg", "Buffer", "Start Reg", "# of Regs", "Data Conversion"],
                constants.collect(),
            ),
            mappings(
                "Constant buffer to DX9 loop register mappings:",
                ["Target Reg", "Buffer", "Source Reg", "Component"],
                counts.collect(),
            ),
            mappings(
                "Sampler/Resource to DX9 shader sampler mappings:",
                ["Target Sampler", "Source Sampler", "Source Resource"],
                samplers.collect(),
            ),
            mappings(
                "Runtime generated constant mappings:",
                ["Target Reg", "Constant Description"],
                offsets.collect(),
            ),
            "//\n// Level9 shader bytecode:\n//\n".into(),
            model_3::list(Bytes(self.code), style)?,
        ];
        Ok(parts.concat())
    }
}

fn mappings<const N: usize>(title: &str, columns: [&str; N], rows: Vec<[String; N]>) -> String {
    if rows.is_empty() {
        return String::new();
    }
    let width =
        |at: usize| rows.iter().map(|row| row[at].len()).fold(columns[at].len(), usize::max);
    let widths = std::array::from_fn(width);
    section(title, table(columns, widths, rows.into_iter()))
}
