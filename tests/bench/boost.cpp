// SPDX-License-Identifier: GPL-2.0-only
// Boost.Bloom's layouts that touch one place for a key, which are its fastest.
#include <boost/bloom.hpp>
#include <string_view>

extern "C" {
#include "boost.h"
}

using namespace boost::bloom;

struct boost_filter {
	const char *name;

	virtual ~boost_filter() = default;
	virtual void clear() = 0;
	virtual void run(bool bulk, const void *keys, size_t count,
			 uint8_t *found) = 0;
};

// Boost's own hash for strings, and like it in need of no further mixing.
struct string_hash {
	using is_avalanching = std::true_type;

	size_t operator()(const bitbloom_key &key) const
	{
		return boost::hash<std::string_view>()(
			{ (const char *)key.data, key.size });
	}
};

template <class Key, class Hash, class Layout> struct instance : boost_filter {
	filter<Key, 1, Layout, 0, Hash> bits;

	instance(size_t capacity, double rate) : bits(capacity, rate)
	{
	}

	void clear() override
	{
		bits.clear();
	}

	void run(bool bulk, const void *keys, size_t count, uint8_t *found) override
	{
		const Key *key = (const Key *)keys, *end = key + count;
		// On the stack, so that a stored result cannot alias its fields.
		auto local = std::move(bits);

		if (found && bulk)
			local.may_contain(key, end, [&](const Key &, bool hit) {
				*found++ = hit;
			});
		else if (found)
			while (key < end)
				*found++ = local.may_contain(*key++);
		else if (bulk)
			local.insert(key, end);
		else
			while (key < end)
				local.insert(*key++);
		bits = std::move(local);
	}
};

template <class Layout>
static boost_filter *make(const char *name, int numbers, size_t capacity,
			  double rate)
{
	boost_filter *made;

	if (numbers)
		made = new instance<uint64_t, boost::hash<uint64_t>, Layout>(
			capacity, rate);
	else
		made = new instance<bitbloom_key, string_hash, Layout>(capacity,
								       rate);
	made->name = name;
	return made;
}

#define MAKE(...) make<__VA_ARGS__>(#__VA_ARGS__, numbers, capacity, rate)

boost_filter *boost_new(int layout, int numbers, size_t capacity, double rate)
{
	switch (layout) {
	case 0:
		return MAKE(fast_multiblock32<8>);
	case 1:
		return MAKE(fast_multiblock32<5>);
	case 2:
		return MAKE(fast_multiblock64<8>);
	case 3:
		return MAKE(fast_multiblock64<4>);
	case 4:
		return MAKE(block<uint64_t, 4>);
	case 5:
		return MAKE(block<uint64_t, 3>);
	default:
		return MAKE(multiblock<uint64_t, 4>);
	}
}

const char *boost_name(const boost_filter *filter)
{
	return filter->name;
}

void boost_clear(boost_filter *filter)
{
	filter->clear();
}

void boost_run(boost_filter *filter, int bulk, const void *keys, size_t count,
	       uint8_t *found)
{
	filter->run(bulk, keys, count, found);
}
