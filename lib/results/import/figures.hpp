#pragma once

#include "results/import/listing.hpp"
#include "results/row.hpp"

namespace mpibench::results::import {

/// Fills in a row's status, times and rates from what the tool printed. The row has its key.
/// `streams` are the messages that a rate counts in the time of one operation, and
/// `bytes_per_mb` is what the tool means by MB.
void fill_figures(Row& row, const Reading& reading, double streams, double bytes_per_mb);

/// Adds the bus bandwidth to a row that has its figures. `factor` is as in Definition.
void fill_bus_rate(Row& row, const Reading& reading, double factor);

/// The time that the tool printed, or else its rate. 0 if it printed neither.
double printed_figure(const Reading& reading);
/// The same figure, from the row that was made of it.
double printed_figure(const Row& row);

/// 10^6, or the 2^20 of Intel's old releases where the table's own times and rates show that.
double bytes_per_mb(const Listing& listing, double streams);

}  // namespace mpibench::results::import
