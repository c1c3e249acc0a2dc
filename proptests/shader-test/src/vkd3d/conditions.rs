//! The marks before a command or after a shader's title, such as `if(sm>=4 & sm<6)`.

use crate::words::Words;
use crate::{Outcome, fail};
use nanoshade_compiler::ShaderModel;
use nanoshade_vulkan::Device;

/// What conditions ask about.
pub struct Context {
    pub model: ShaderModel,
    /// The version of Mesa, if the device is its llvmpipe.
    llvmpipe: Option<(u32, u32)>,
}

/// What a line's marks come to. `todo` says what vkd3d gets wrong, and so changes nothing.
pub struct Marks {
    pub applies: bool,
    pub is_drivers_fault: bool,
    pub must_be_rejected: bool,
}

impl Context {
    pub fn new(model: ShaderModel, device: &Device) -> Self {
        Context {
            model,
            llvmpipe: device.name().starts_with("llvmpipe").then(|| device.driver_version()),
        }
    }

    pub fn model_number(&self) -> f64 {
        let (major, minor) = self.model.version();
        f64::from(major * 10 + minor) / 10.0
    }

    /// Reads the marks at the start of `text`, and gives what follows them.
    pub fn marks<'a>(&self, mut text: &'a str) -> Outcome<(Marks, &'a str)> {
        let mut marks = Marks { applies: true, is_drivers_fault: false, must_be_rejected: false };
        loop {
            text = text.trim_start();
            let (name, rest) = text.split_at(text.find([' ', '(']).unwrap_or(text.len()));
            if !matches!(name, "if" | "bug" | "todo" | "fail" | "notimpl") {
                return Ok((marks, text));
            }
            let condition = rest
                .strip_prefix('(')
                .map(|rest| rest.split_once(')').ok_or("a bracket is not closed"))
                .transpose()?;
            let holds = condition.map_or(Ok(true), |(condition, _)| self.holds(condition))?;
            text = condition.map_or(rest, |(_, rest)| rest);
            match name {
                "if" => marks.applies &= holds,
                "bug" => marks.is_drivers_fault |= holds,
                "fail" | "notimpl" => marks.must_be_rejected |= holds,
                _ => {}
            }
        }
    }

    fn holds(&self, condition: &str) -> Outcome<bool> {
        condition.split('|').try_fold(false, |any, terms| {
            Ok(any
                | terms
                    .split('&')
                    .try_fold(true, |all, term| Outcome::Ok(all & self.term(term.trim())?))?)
        })
    }

    fn term(&self, term: &str) -> Outcome<bool> {
        let tag = term.trim_start_matches('!');
        let (name, rest) = tag.split_at(tag.find(['<', '>', '=']).unwrap_or(tag.len()));
        let (operator, version) =
            rest.split_at(rest.find(|digit: char| digit.is_ascii_digit()).unwrap_or(rest.len()));
        let compare = |actual: f64| {
            Outcome::Ok(Words::new(operator).comparison()?(actual, Words::new(version).float()?))
        };
        let holds = match (name.trim(), self.llvmpipe) {
            ("", _) => return fail("a condition is empty"),
            ("sm", _) => compare(self.model_number())?,
            ("mesa", Some((major, minor))) => compare(f64::from(major * 10 + minor) / 10.0)?,
            ("llvmpipe", device) => device.is_some(),
            // Any other tag names another API or driver.
            (name, _) => name == "vulkan",
        };
        Ok(holds != term.starts_with('!'))
    }
}
