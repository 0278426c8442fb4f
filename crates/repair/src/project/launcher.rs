//! The settings file of A1111 and Forge. They run its `TORCH_COMMAND`, or else their own, whenever they find no torch or
//! are started with `--reinstall-torch`.

use cudamedic_core::names::TORCH_FAMILY;
use cudamedic_core::snapshot::Environment;

use super::aim::Aim;
use crate::RepairError;
use crate::rewrite::{Rewrite, TextFile};

const VARIABLE: &str = "TORCH_COMMAND";

pub(super) fn edit(environment: &Environment, aim: &Aim) -> Result<Option<Rewrite>, RepairError> {
    let (Some(path), Some(command)) = (&environment.tools.launcher, command(aim)) else { return Ok(None) };
    let file = TextFile::read(path.as_ref())?;
    file.rewritten(&edited(file.text(), &command, path.ends_with(".bat")))
}

/// `None` when torch stays, or its address has a sign that a shell would act on.
fn command(aim: &Aim) -> Option<String> {
    let torch = aim.need_of("torch")?;
    let family = aim.needs.iter().filter(|need| TORCH_FAMILY.contains(&need.name.as_str()));
    let mut words: Vec<String> = family.map(|need| format!("{}=={}", need.name, need.version)).collect();
    if let Some((_, source)) = torch.routed_to() {
        words.push(format!("{} {}", if source.is_flat { "--find-links" } else { "--extra-index-url" }, source.address));
    }
    let command = format!("pip install {}", words.join(" "));
    command.chars().all(|c| c.is_ascii_alphanumeric() || " =+-_.:/".contains(c)).then_some(command)
}

fn edited(text: &str, command: &str, is_batch: bool) -> String {
    let setting =
        if is_batch { format!("set {VARIABLE}={command}") } else { format!("export {VARIABLE}=\"{command}\"") };
    let mut lines: Vec<&str> = text.split('\n').collect();
    if let Some(last) = lines.iter().rposition(|line| sets_it(line)) {
        let goes_on = |line: &&&str| line.trim_end().ends_with(['\\', '^']);
        let end = last + lines[last..].iter().take_while(goes_on).count();
        // What holds more than the setting stays, and is overruled.
        if end > last || lines[last].contains(['#', ';', '&']) {
            lines.insert((end + 1).min(lines.len()), &setting);
        } else {
            lines[last] = &setting;
        }
        return lines.join("\n");
    }
    let before_start = lines.iter().position(|line| line.trim().to_lowercase().starts_with("call webui"));
    let below_example = lines.iter().position(|line| line.contains(VARIABLE)).map(|number| number + 1);
    let end = lines.len() - usize::from(lines.last() == Some(&""));
    lines.insert(if is_batch { before_start.unwrap_or(end) } else { below_example.unwrap_or(end) }, &setting);
    lines.join("\n")
}

fn sets_it(line: &str) -> bool {
    let Some((before, _)) = line.split_once('=') else { return false };
    let words: Vec<String> =
        before.split([' ', '\t', '"', '@']).filter(|it| !it.is_empty()).map(str::to_uppercase).collect();
    matches!(&words[..], [name] | [_, name] if name == VARIABLE)
        && ["SET", "EXPORT", VARIABLE].contains(&words[0].as_str())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_setting_replaces_the_user_s_or_comes_before_the_start() {
        let batch = |text| edited(text, "pip install a", true);
        assert_eq!(
            batch("@SET \"torch_command=old\"\ncall webui.bat\n"),
            "set TORCH_COMMAND=pip install a\ncall webui.bat\n"
        );
        assert_eq!(
            batch("rem TORCH_COMMAND=old\nCALL webui.bat"),
            "rem TORCH_COMMAND=old\nset TORCH_COMMAND=pip install a\nCALL webui.bat"
        );
        let script = edited("#export TORCH_COMMAND=\"old\"\n\n# end\n", "pip install a", false);
        assert_eq!(script, "#export TORCH_COMMAND=\"old\"\nexport TORCH_COMMAND=\"pip install a\"\n\n# end\n");
    }

    #[test]
    fn a_line_that_holds_more_is_kept() {
        for old in ["export TORCH_COMMAND=\"old\" # why", "export TORCH_COMMAND=\"old \\\n  --pre\""] {
            assert_eq!(edited(&format!("{old}\n"), "a", false), format!("{old}\nexport TORCH_COMMAND=\"a\"\n"));
        }
    }
}
