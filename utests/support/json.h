// Reading JSON in tests. A missing member or a wrong type throws, which fails the test.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

struct json_t;

class Json
{
  public:
    explicit Json(const std::string &text);

    Json operator[](const std::string &key) const;
    Json operator[](size_t index) const;
    bool has(const std::string &key) const;
    std::vector<std::string> keys() const;
    std::vector<Json> items() const;
    size_t size() const; // of an array

    bool is_null() const;
    bool boolean() const;
    uint64_t count() const; // an integer that is not negative
    double number() const;
    std::string text() const;
    std::string dump() const;

  private:
    explicit Json(json_t *owned);
    void require(bool holds, const std::string &what) const;

    std::shared_ptr<json_t> value;
};
