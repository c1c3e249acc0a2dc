//! An effect of `fx_2_0`: its parameters, its techniques, and the shaders that they hold.

use crate::bytes::Bytes;
use crate::constant_table::type_name;
use crate::{Result, Style, model_3};

struct Effect<'a> {
    /// The types, values and names, which the rest points into.
    pool: Bytes<'a>,
    rest: Bytes<'a>,
    text: String,
}

pub fn list(file: Bytes, style: Style) -> Result<String> {
    let mut rest = file.at(4)?;
    let size = rest.word()?;
    let mut effect = Effect { pool: rest.take(size as usize)?, rest, text: "fx_2_0\n".into() };
    let [parameters, techniques, ..] = effect.rest.words::<4>()?;
    for _ in 0..parameters {
        let [ty, _, _, annotations] = effect.rest.words()?;
        effect.text += &format!("{};\n", effect.declaration(ty)?);
        effect.annotations(annotations)?;
    }
    (0..techniques).try_for_each(|_| effect.technique())?;
    let [objects, states] = effect.rest.words()?;
    for _ in 0..objects {
        let title = format!("object {}", effect.rest.word()?);
        effect.code(&title, style)?;
    }
    for _ in 0..states {
        let [technique, pass, _, state, _] = effect.rest.words()?;
        effect.code(&format!("technique {technique}, pass {pass}, state {state}"), style)?;
    }
    Ok(effect.text)
}

impl Effect<'_> {
    fn string(&self, offset: u32) -> Result<String> {
        let mut string = self.pool.at(offset)?;
        let length = string.word()?;
        string.take(length as usize)?.string(0)
    }

    fn declaration(&self, offset: u32) -> Result<String> {
        let mut record = self.pool.at(offset)?;
        let [number, class, name, semantic, elements] = record.words()?;
        let [rows, columns] = if class < 4 { record.words()? } else { [1, 1] };
        // A vector has its length first.
        let ty = type_name(class, number, rows, if class == 1 { rows } else { columns });
        let length = if elements > 0 { format!("[{elements}]") } else { String::new() };
        let semantic = Some(self.string(semantic)?).filter(|name| !name.is_empty());
        let semantic = semantic.map(|name| format!(" : {name}")).unwrap_or_default();
        Ok(format!("{ty} {}{length}{semantic}", self.string(name)?))
    }

    fn annotations(&mut self, count: u32) -> Result<()> {
        for _ in 0..count {
            let [ty, _] = self.rest.words()?;
            self.text += &format!("    < {}; >\n", self.declaration(ty)?);
        }
        Ok(())
    }

    /// Lists the start of a technique or a pass, and gives how many passes or states follow.
    fn heading(&mut self, keyword: &str) -> Result<u32> {
        let [name, annotations, count] = self.rest.words()?;
        self.text += format!("{keyword} {}", self.string(name)?).trim_end();
        self.text.push('\n');
        self.annotations(annotations).map(|()| count)
    }

    fn technique(&mut self) -> Result<()> {
        for _ in 0..self.heading("\ntechnique")? {
            for _ in 0..self.heading("  pass")? {
                let [operation, index, _, value] = self.rest.words()?;
                let value = self.pool.at(value)?.word()?;
                self.text += &format!("    state {operation}[{index}] = {value:#x};\n");
            }
        }
        Ok(())
    }

    /// Lists the next block of data, if it is a shader.
    fn code(&mut self, title: &str, style: Style) -> Result<()> {
        let length = self.rest.word()? as usize;
        let data = self.rest.take(length.next_multiple_of(4))?;
        if let [_, _, 0xfe | 0xff, 0xff, ..] = data.0 {
            self.text += &format!("\n// The shader of {title}\n{}", model_3::list(data, style)?);
        }
        Ok(())
    }
}
