//! `#version`, `#extension` and GLSL's predefined macros.

use super::Preprocessor;
use crate::ast::{Behavior, Directive};
use crate::lex::Kind;
use crate::options::{DESKTOP_VERSIONS, ES_VERSIONS};
use crate::symbol::sym;
use crate::{Options, Profile, Version};

impl Preprocessor<'_> {
    /// Reads the `#version` if the file starts with one, and defines the macros that depend on it.
    pub(super) fn start_glsl(&mut self, options: &Options) {
        let start = self.source.lexer.cursor;
        let first = self.source.lexer.next(&mut self.out.symbols);
        if first.text == sym::HASH && self.next_in_line().text == sym::VERSION {
            match self.version() {
                Some(version) if options.forces_version => self.out.version.span = version.span,
                Some(version) => self.out.version = version,
                // Under any other version the rest would give false errors.
                None => self.out.complete = false,
            }
        } else {
            self.source.lexer.cursor = start;
        }
        let Version { number, profile, .. } = self.out.version;
        let profile_macros: &[&str] = match profile {
            Profile::Es => &["GL_ES", "GL_es_profile", "GL_FRAGMENT_PRECISION_HIGH"],
            _ if number < 130 => &[],
            _ if number < 150 => &["GL_FRAGMENT_PRECISION_HIGH"],
            Profile::Core => &["GL_core_profile", "GL_FRAGMENT_PRECISION_HIGH"],
            Profile::Compatibility => {
                &["GL_core_profile", "GL_compatibility_profile", "GL_FRAGMENT_PRECISION_HIGH"]
            }
        };
        self.predefine_numbers(profile_macros, 1);
        self.predefine_numbers(options.extensions, 1);
        let own =
            if profile == Profile::Es { options.es_extensions } else { options.desktop_extensions };
        self.predefine_numbers(own, 1);
        self.predefine_numbers(&["__VERSION__"], number);
        if !options.opengl {
            self.predefine_numbers(&["VULKAN"], 100);
        } else if options.opengl_spirv {
            self.predefine_numbers(&["GL_SPIRV"], 100);
        }
    }

    fn version(&mut self) -> Option<Version> {
        let token = self.next_in_line();
        let known =
            |number: &u32| DESKTOP_VERSIONS.contains(number) || ES_VERSIONS.contains(number);
        let Some(number) = self.text(token).parse().ok().filter(known) else {
            self.expected("a version of GLSL, from 100 to 460", token);
            return None;
        };
        let word = self.next_in_line();
        let es = ES_VERSIONS.contains(&number);
        let profile = match (self.text(word), es) {
            ("", true) if number == 100 => Profile::Es,
            ("es", true) if number > 100 => Profile::Es,
            ("", false) => Profile::Core,
            ("core", false) if number >= 150 => Profile::Core,
            ("compatibility", false) if number >= 150 => Profile::Compatibility,
            _ => {
                let what = match (number, es) {
                    (..150, _) => "the end of the line",
                    (_, true) => "`es`",
                    (_, false) => "`core` or `compatibility`",
                };
                self.expected(&format!("{what} after version {number}"), word);
                return None;
            }
        };
        self.end_of_line();
        Some(Version { number, profile, span: token.span })
    }

    fn end_of_line(&mut self) {
        let end = self.next_in_line();
        if end.kind != Kind::End {
            self.expected("the end of the line", end);
            self.skip_line();
        }
    }

    pub(super) fn extension(&mut self) -> Option<()> {
        let [name, colon, word] = [(); 3].map(|()| self.next_in_line());
        let all = self.text(name) == "all";
        let behavior = match self.text(word) {
            _ if name.kind != Kind::Word => Err(("the name of an extension", name)),
            _ if colon.text != sym::COLON => Err(("`:`", colon)),
            "warn" => Ok(Behavior::Warn),
            "disable" => Ok(Behavior::Disable),
            _ if all => Err(("`warn` or `disable` for `all`", word)),
            "require" => Ok(Behavior::Require),
            "enable" => Ok(Behavior::Enable),
            _ => Err(("`require`, `enable`, `warn` or `disable`", word)),
        };
        let behavior = behavior.map_err(|(what, found)| self.expected(what, found)).ok()?;
        self.end_of_line();
        self.hand_on(Directive::Extension { name: name.name(), behavior });
        Some(())
    }
}
