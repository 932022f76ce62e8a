#include "support/json.h"

#include <jansson.h>
#include <stdexcept>

Json::Json(json_t *owned) : value(owned, [](json_t *released) { json_decref(released); })
{
}

Json::Json(const std::string &text)
    : Json(json_loadb(text.data(), text.size(), JSON_REJECT_DUPLICATES, nullptr))
{
    if (!value)
        throw std::runtime_error("not JSON: " + text.substr(0, 1000));
}

void Json::require(bool holds, const std::string &what) const
{
    if (!holds)
        throw std::runtime_error("expected " + what + " in " + dump().substr(0, 1000));
}

Json Json::operator[](const std::string &key) const
{
    require(has(key), "the member " + key);
    return Json(json_incref(json_object_get(value.get(), key.c_str())));
}

Json Json::operator[](size_t index) const
{
    require(index < size(), "item " + std::to_string(index));
    return Json(json_incref(json_array_get(value.get(), index)));
}

bool Json::has(const std::string &key) const
{
    return json_object_get(value.get(), key.c_str());
}

std::vector<std::string> Json::keys() const
{
    std::vector<std::string> all;
    require(json_is_object(value.get()), "an object");
    for (void *at = json_object_iter(value.get()); at; at = json_object_iter_next(value.get(), at))
        all.emplace_back(json_object_iter_key(at));
    return all;
}

std::vector<Json> Json::items() const
{
    std::vector<Json> all;
    all.reserve(size());
    while (all.size() < size())
        all.push_back((*this)[all.size()]);
    return all;
}

size_t Json::size() const
{
    require(json_is_array(value.get()), "an array");
    return json_array_size(value.get());
}

bool Json::is_null() const
{
    return json_is_null(value.get());
}

bool Json::boolean() const
{
    require(json_is_boolean(value.get()), "true or false");
    return json_is_true(value.get());
}

uint64_t Json::count() const
{
    require(json_is_integer(value.get()) && json_integer_value(value.get()) >= 0, "a count");
    return uint64_t(json_integer_value(value.get()));
}

double Json::number() const
{
    require(json_is_number(value.get()), "a number");
    return json_number_value(value.get());
}

std::string Json::text() const
{
    require(json_is_string(value.get()), "a string");
    return { json_string_value(value.get()), json_string_length(value.get()) };
}

std::string Json::dump() const
{
    std::string text(json_dumpb(value.get(), nullptr, 0, JSON_ENCODE_ANY), '\0');
    json_dumpb(value.get(), text.data(), text.size(), JSON_ENCODE_ANY);
    return text;
}
