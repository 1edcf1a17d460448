// SPDX-License-Identifier: GPL-2.0-only OR MIT
// Man pages and bash completion, made from the definitions that the parser uses.
#include <fmt/ranges.h>

#include "common/command.hpp"
#include "common/failure.hpp"
#include "common/help.hpp"
#include "common/output.hpp"

namespace armpmu::cli {
namespace {

template <class Visit>
void for_each_listed_subcommand(const Visit& visit) {
  for (const Subcommand& subcommand : subcommands()) {
    if (!subcommand.about.summary.empty()) {
      const std::unique_ptr<Command> command = subcommand.make();
      Options options;
      command->declare(options);
      visit(subcommand.about, options);
    }
  }
}

std::string roff(std::string_view text) {
  std::string escaped = text.starts_with('.') ? "\\&" : "";
  for (const char c : text) {
    switch (c) {
      case '\\':
        escaped += "\\e";
        break;
      case '-':
        escaped += "\\-";
        break;
      case '\'':
        escaped += "\\(aq";
        break;
      default:
        escaped += c;
    }
  }
  return escaped;
}

std::string man_heading(const std::string& page, std::string_view summary) {
  return fmt::format(
      ".TH {0} 1 \"\" \"armpmu {1}\" \"armpmu manual\"\n.ad l\n.nh\n.SH NAME\n{0} \\- {2}\n",
      roff(page), command_version(), roff(summary));
}

std::string overview_page() {
  std::string page = man_heading("armpmu", tagline);
  page += ".SH SYNOPSIS\n.B armpmu\nSUBCOMMAND [OPTION]...\n.SH SUBCOMMANDS\n";
  for_each_listed_subcommand([&](const About& about, const Options&) {
    page += fmt::format(".TP\n.BR armpmu\\-{} (1)\n{}\n", about.name, roff(about.summary));
  });
  page += fmt::format(
      ".SH EXIT STATUS\nA subcommand that runs a command exits with that command's status.\n"
      "armpmu's own failures exit {}; a command that cannot be run gives {}, and one that is not "
      "found {}.\n",
      exit_failure, exit_cannot_run, exit_not_found);
  return page +
         ".SH ENVIRONMENT\n.TP\n.B NO_COLOR\nturns colour off\n.SH FILES\n.TP\n.I /dev/armpmu\n"
         "the device of the module armpmu.ko, open to root and to group armpmu\n";
}

std::string subcommand_page(const About& about, const Options& options) {
  std::string page = man_heading(fmt::format("armpmu-{}", about.name), about.summary);
  page += fmt::format(".SH SYNOPSIS\n.B armpmu {}\n[OPTION]... {}\n.SH DESCRIPTION\n", about.name,
                      roff(options.trailing().usage));
  for (const std::string& paragraph : split(about.description, '\n')) {
    page += paragraph.empty() ? "" : roff(paragraph) + "\n.PP\n";
  }
  page += ".SH OPTIONS\n";
  for (const Option& option : options.all()) {
    page += fmt::format(".TP\n\\fB{}\\fR\n{}\n", roff(option.synopsis()), roff(option.help));
  }
  if (!about.examples.empty()) {
    page += fmt::format(".SH EXAMPLES\n.nf\n{}\n.fi\n", roff(about.examples));
  }
  return page + ".SH SEE ALSO\n.BR armpmu (1)\n";
}

void write_man_pages(const std::string& directory) {
  Output::file(directory + "/armpmu.1").write(overview_page());
  for_each_listed_subcommand([&](const About& about, const Options& options) {
    Output::file(fmt::format("{}/armpmu-{}.1", directory, about.name))
        .write(subcommand_page(about, options));
  });
}

// The start of a placeholder says what an option's value is.
constexpr std::string_view completion_frame =
    R"sh(# bash completion for armpmu; made by 'armpmu generate completion'.
_armpmu() {{
  local word=${{COMP_WORDS[COMP_CWORD]}} before=${{COMP_WORDS[COMP_CWORD - 1]}} options value='' runs=''
  COMPREPLY=()
  if ((COMP_CWORD == 1)); then
    mapfile -t COMPREPLY < <(compgen -W '{}' -- "$word")
    return
  fi
  case ${{COMP_WORDS[1]}} in
{}  esac
  [[ " ${{COMP_WORDS[*]:0:COMP_CWORD}} " != *' -- '* ]] || options='' value=''
  local head=${{word%"${{word##*,}}"}} names
  case $value in
    EVENT*) names=$("$1" list -x, 2>/dev/null || "$1" list --core generic -x,) ;;
    CORE*) names=$("$1" list --cores -x,) ;;
    DIR*) mapfile -t COMPREPLY < <(compgen -d -- "$word") ;;
    '')
      if [[ $word == -* ]]; then
        mapfile -t COMPREPLY < <(compgen -W "$options" -- "$word")
      elif [[ $runs && $before == -- ]]; then
        mapfile -t COMPREPLY < <(compgen -c -- "$word")
      fi
      ;;
  esac
  [[ -z ${{names-}} ]] ||
    mapfile -t COMPREPLY < <(compgen -P "$head" -W "$(cut -d, -f1 <<<"$names")" -- "${{word##*,}}")
}}
complete -o default -F _armpmu armpmu
)sh";

std::string completion_script() {
  std::vector<std::string_view> names;
  std::string cases;
  for_each_listed_subcommand([&](const About& about, const Options& options) {
    names.push_back(about.name);
    std::string spellings = "--help";
    std::string values;
    for (const Option& option : options.all()) {
      spellings += fmt::format(" {}", fmt::join(option.spellings(), " "));
      if (!option.placeholder.empty()) {
        values += fmt::format("        {}) value='{}' ;;\n", fmt::join(option.spellings(), " | "),
                              option.placeholder);
      }
    }
    cases += fmt::format(
        "    {})\n      options='{}' runs='{}'\n      case $before in\n{}      esac\n      ;;\n",
        about.name, spellings, options.trailing().is_command ? "yes" : "", values);
  });
  return fmt::format(completion_frame, fmt::join(names, " "), cases);
}

class Generate final : public Command {
 public:
  void declare(Options& options) override { options.operands(usage, words_, 1, 2); }

  int run() override {
    if (words_[0] == "man" && words_.size() == 2) {
      write_man_pages(words_[1]);
    } else if (words_[0] == "completion" && words_.size() == 1) {
      Output::standard_output().write(completion_script());
    } else {
      throw Failure{fmt::format("expected {}; see 'armpmu generate --help'", usage)};
    }
    return 0;
  }

 private:
  static constexpr const char* usage = "man DIR | completion";
  std::vector<std::string> words_;
};

const Register<Generate> generate_command{{
    .name = "generate",
    .description = "Writes the man pages into DIR, or prints the bash completion script.",
}};

}  // namespace
}  // namespace armpmu::cli
