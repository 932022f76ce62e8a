#include "support/logs.h"

#include <algorithm>
#include <sstream>
#include <stdexcept>

static bool starts(const std::string &text, const std::string &prefix)
{
    return text.rfind(prefix, 0) == 0;
}

// A row of a box is pairs of "name: value", where a name may be several words.
static void read_row(std::string row, Log &log)
{
    std::replace(row.begin(), row.end(), '|', ' ');
    std::replace(row.begin(), row.end(), '~', ' ');
    std::istringstream stream(row);
    for (std::string name; std::getline(stream >> std::ws, name, ':');) {
        if (starts(name, "global"))
            stream >> log.first.at(static_cast<size_t>(name[6] - 'X')) >>
                log.last.at(static_cast<size_t>(name[6] - 'X'));
        else if (starts(name, "ts"))
            stream >> log.ts.emplace_back();
        else if (name == "prolog" || name == "epilog")
            stream >> (name == "prolog" ? log.prolog : log.epilog);
        else
            stream >> log.fields[name];
    }
}

static void read_line(const std::string &line, LoggedLaunch &launch)
{
    if (starts(line, "ts"))
        launch.legend.push_back(static_cast<unsigned>(std::stoul(line.substr(line.find(':') + 1))));
    else if (starts(line, "Total log number is "))
        launch.total = std::stoull(line.substr(line.rfind(' ')));
    else if (starts(line, "-----"))
        launch.logs.emplace_back();
    else if (starts(line, "|"))
        read_row(line, launch.logs.back());
    else if (line.find(" = ") == 6)
        launch.times[line.substr(0, line.find(' '))] = std::stoull(line.substr(9));
}

std::vector<LoggedLaunch> parse_logs(const std::string &text)
{
    const std::string heading = "== kernel ";
    std::vector<LoggedLaunch> launches;
    std::istringstream stream(text);
    for (std::string line; std::getline(stream, line);) {
        if (starts(line, heading))
            launches.emplace_back().kernel =
                line.substr(heading.size(), line.find(',') - heading.size());
        else if (!launches.empty())
            read_line(line, launches.back());
    }
    std::map<std::string, std::vector<unsigned>> legends;
    for (LoggedLaunch &launch : launches)
        if (launch.legend.empty())
            launch.legend = legends[launch.kernel];
        else
            legends[launch.kernel] = launch.legend;
    return launches;
}

size_t LoggedLaunch::stamp_at(unsigned line) const
{
    const auto found = std::find(legend.begin(), legend.end(), line);
    if (found == legend.end())
        throw std::runtime_error("no timestamp on line " + std::to_string(line));
    return static_cast<size_t>(found - legend.begin());
}

unsigned line_of(const std::string &source, const std::string &part)
{
    const std::string before = source.substr(0, source.find(part));
    if (before.size() == source.size())
        throw std::runtime_error("the source lacks " + part);
    return 1 + static_cast<unsigned>(std::count(before.begin(), before.end(), '\n'));
}
