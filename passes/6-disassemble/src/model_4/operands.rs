//! The operands of shader models 4 and 5.

use crate::bytes::{Bytes, bits, nth, swizzle};
use crate::text::{letter, letters};
use crate::{Result, Style};

/// The files of registers, in the order of their numbers.
const FILES: &str = "r v o x l d s t cb icb l vPrim oDepth null rasterizer oMask m fb ft fp - -
    vOutputControlPointID vForkInstanceID vJoinInstanceID vicp vocp vpc vDomain this u g vThreadID
    vThreadGroupID vThreadIDInGroup vCoverage vThreadIDInGroupFlattened vGSInstanceID oDepthGE
    oDepthLE vCycleCounter oStencilRef vInnerCoverage";

/// The rest of one instruction.
pub struct Reader<'a> {
    pub rest: Bytes<'a>,
    pub style: Style,
    /// Whether a resource is declared as a range in a space, as from shader model 5.1 on.
    pub has_ranges: bool,
}

/// How deeply an index may have an index.
const DEEPEST: u32 = 4;

impl Reader<'_> {
    /// Words have no types, so each is a float if it looks like an everyday one.
    pub fn numbers(&self, words: &[u32]) -> String {
        let number = |&word: &u32| match f32::from_bits(word) {
            _ if self.style.hexadecimal => format!("{word:#010x}"),
            _ if word.cast_signed().unsigned_abs() <= 10_000 => word.cast_signed().to_string(),
            float if (1e-4..1e9).contains(&float.abs()) => format!("{float:.6}"),
            _ => format!("{word:#010x}"),
        };
        words.iter().map(number).collect::<Vec<_>>().join(", ")
    }

    pub fn operand(&mut self) -> Result<String> {
        self.nested_operand(0)
    }

    fn nested_operand(&mut self, depth: u32) -> Result<String> {
        let token = self.rest.word()?;
        let extension = if token >> 31 == 1 { self.rest.word()? } else { 0 };
        let mut text = match bits(token, 12, 8) {
            _ if depth > DEEPEST => return Err("its indices nest too deeply".into()),
            4 => {
                let words = self.rest.take(if token & 3 == 1 { 4 } else { 16 })?.rest();
                format!("l({})", self.numbers(&words))
            }
            5 => {
                let (doubles, _) =
                    self.rest.take(if token & 3 == 1 { 8 } else { 16 })?.0.as_chunks();
                let double = |&bytes| format!("{:?}l", f64::from_le_bytes(bytes));
                format!("d({})", doubles.iter().map(double).collect::<Vec<_>>().join(", "))
            }
            file => self.register(nth(FILES, file, "file of registers")?, token, depth)?,
        };
        if bits(extension, 7, 1) == 1 {
            text = format!("|{text}|");
        }
        let precision = nth("- min16f min2_8f - min16i min16u", bits(extension, 14, 3), "");
        text.extend(precision.ok().map(|precision| format!(" {{{precision}}}")));
        text.extend((bits(extension, 17, 1) == 1).then_some(" {nonuniform}"));
        Ok(if bits(extension, 6, 1) == 1 { format!("-{text}") } else { text })
    }

    fn register(&mut self, file: &str, token: u32, depth: u32) -> Result<String> {
        let (mut text, count) = (file.to_owned(), bits(token, 20, 2));
        let is_numbered = file != "icb" && !(count == 2 && file.starts_with('v'));
        for position in 0..count {
            let (has_base, has_register) = match bits(token, 22 + 3 * position, 3) {
                0 => (true, false),
                2 => (false, true),
                3 => (true, true),
                _ => return Err("it has an index of 64 bits".into()),
            };
            let base = if has_base { self.rest.word()? } else { 0 };
            text += &match has_register {
                true => format!("[{} + {base}]", self.nested_operand(depth + 1)?),
                false if position == 0 && is_numbered => base.to_string(),
                false => format!("[{base}]"),
            };
        }
        let components = match (token & 3, bits(token, 2, 2)) {
            (2, 0) => letters(bits(token, 4, 4) as u8),
            (2, 1) => swizzle(bits(token, 4, 8)),
            (2, _) => letter(bits(token, 4, 2) as u8).into(),
            _ => String::new(),
        };
        Ok(if components.is_empty() { text } else { format!("{text}.{components}") })
    }
}
