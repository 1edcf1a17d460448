// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "common/json.hpp"
#include "common/machine.hpp"
#include "stat/printer.hpp"

namespace armpmu::cli {
namespace {

// Keys may be added within a version. To remove one or change its meaning takes a new version.
constexpr int stat_format_version = 1;

std::optional<std::string_view> unless_empty(std::string_view text) {
  return text.empty() ? std::nullopt : std::optional{text};
}

std::optional<double> deviation_of(const std::optional<Spread>& spread) {
  return spread ? std::optional{spread->deviation} : std::nullopt;
}

std::optional<std::string_view> accuracy_of(bool has_value, Accuracy accuracy) {
  return unless_empty(has_value ? to_string(accuracy) : "");
}

std::optional<std::int64_t> milliseconds_of(std::optional<std::chrono::milliseconds> time) {
  return time ? std::optional{time->count()} : std::nullopt;
}

class JsonPrinter final : public Printer {
 public:
  explicit JsonPrinter(const PrintContext& context) : Printer{context} {
    json_.object().field("format", "armpmu-stat").field("version", stat_format_version);
    json_.field("source", to_string(context.system.source)).key("cores").array();
    for (const CoreType& core : context.system.core_types) {
      json_.object(true).field("name", core.name).field("midr", midr_text(core)).end();
    }
    json_.end().field("configuration", context.platform.configuration());
    json_.field("command", context.options.command);
    write_target(context.options.targets);
    if (context.options.interval) {
      json_.key("intervals").array();
    }
  }

  void interval(std::chrono::nanoseconds time, const Tally& tally) override {
    json_.object().field("time_ns", time.count()).field("elapsed_ns", tally.elapsed.count());
    write_tally(tally);
    context().output.write(json_.end().take());
  }

  void finish(const Outcome& outcome) override {
    if (context().options.interval) {
      json_.end();
    }
    json_.field("runs", outcome.runs);
    json_.field("exit_status", outcome.exit ? std::optional{outcome.exit->status()} : std::nullopt);
    json_.key("elapsed")
        .object(true)
        .field("value", outcome.tally.elapsed.count())
        .field("unit", "ns");
    json_.field("stddev", deviation_of(outcome.elapsed_spread)).end();
    write_tally(outcome.tally);
    context().output.write(json_.field("notes", outcome.notes).end().take());
  }

 private:
  void write_target(const Targets& targets) {
    json_.key("target").object(true);
    if (targets.are_cpus()) {
      json_.field("kind", "cpus")
          .field("cpus", targets.cpus.empty() ? online_cpus(context().system) : targets.cpus);
    } else if (targets.are_tasks()) {
      json_.field("kind", "tasks")
          .field("processes", targets.processes)
          .field("threads", targets.threads);
    } else {
      json_.field("kind", "command");
    }
    json_.field("inherit", !targets.no_inherit);
    json_.field("delay_ms", milliseconds_of(context().options.delay));
    json_.field("timeout_ms", milliseconds_of(context().options.timeout));
    json_.end();
  }

  void write_event(const EventFigure& figure) {
    const Count& count = figure.count;
    json_.object(true).field("event", figure.event).field("value", figure.value);
    json_.field("unit", figure.is_time ? "ns" : "").field("status", to_string(count.status));
    json_.field("reason", unless_empty(figure.reason)).field("source", to_string(count.source));
    json_.field("accuracy", accuracy_of(figure.value.has_value(), count.accuracy));
    json_.field("stand_in", figure.stand_in);
    json_.field("raw", figure.value ? std::optional{count.value} : std::nullopt);
    json_.field("enabled_ns", count.enabled.count()).field("running_ns", count.running.count());
    json_.field("stddev", deviation_of(figure.spread));
    if (figure.derived) {
      json_.key("derived")
          .object()
          .field("value", figure.derived->value)
          .field("unit", figure.derived->unit)
          .end();
    }
    json_.end();
  }

  void write_metric(const MetricFigure& figure) {
    const MetricValue& result = figure.result;
    const Status with_value = result.scaled ? Status::scaled : Status::counted;
    json_.object(true)
        .field("name", figure.name)
        .field("value", result.value)
        .field("unit", figure.unit);
    json_.field("status", to_string(result.value ? with_value : Status::not_counted));
    json_.field("reason", unless_empty(result.reason));
    json_.field("accuracy", accuracy_of(result.value.has_value(), result.accuracy));
    json_.field("stand_in", result.stand_in).field("stddev", deviation_of(figure.spread)).end();
  }

  void write_section(const Section& section) {
    json_.key("counts").array();
    for (const EventFigure& figure : section.events) {
      write_event(figure);
    }
    json_.end().key("metrics").array();
    for (const MetricFigure& figure : section.metrics) {
      write_metric(figure);
    }
    json_.end();
    if (!section.hint.empty()) {
      json_.field("hint", section.hint);
    }
  }

  void write_scope(const Scope& scope) {
    if (scope.cpu) {
      json_.field("cpu", *scope.cpu);
    }
    if (scope.thread) {
      json_.field("thread", scope.thread->id).field("process", scope.thread->process);
      json_.field("name", scope.thread->name);
    }
    if (!scope.core.empty()) {
      json_.field("core", scope.core);
    }
  }

  void write_tally(const Tally& tally) {
    write_section(tally.total);
    json_.key("parts").array();
    for (const Section& part : tally.parts) {
      json_.object();
      write_scope(part.scope);
      write_section(part);
      json_.end();
    }
    json_.end();
  }

  JsonWriter json_;
};

}  // namespace

std::unique_ptr<Printer> make_json_printer(const PrintContext& context) {
  return std::make_unique<JsonPrinter>(context);
}

}  // namespace armpmu::cli
