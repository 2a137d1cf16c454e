-- Counts are arrays of doubles. Column 0 is the holdout and column a + 1 is arm a.
-- TOTALS has one cell a column. PERIODS has one row per open period: a header, then its cells.
local TOTAL, TOTAL_BYTES = '<dddddddddd', 80
local PULLS, SUM, SQUARES, TRIAL_PULLS, TRIAL_SUM, JOINED_AT, PULLS_AT_JOIN = 1, 2, 3, 4, 5, 6, 7
local AUDIT_SEEN, AUDIT_EXPECTED, AUDIT_VARIANCE = 8, 9, 10
-- first and last decision's time, when the last window closes, last sequence number
local HEADER, HEADER_BYTES = '<dddd', 32
local CELL, CELL_BYTES = '<ddd', 24

local function row_bytes(arms)
  return HEADER_BYTES + (arms + 1) * CELL_BYTES
end

local function row_offset(period)
  return (period - state.first_period) * row_bytes(state.arms)
end

local function read_at(key, offset, format, size)
  return unpack_from(format, command('GETRANGE', key, offset, offset + size - 1))
end

-- Cells are read once and changed in place; save_counts writes them back.
local totals, cells = {}, {}

local function total(column)
  local found = totals[column]
  if not found then
    found = {read_at(TOTALS, column * TOTAL_BYTES, TOTAL, TOTAL_BYTES)}
    totals[column] = found
  end
  return found
end

local function cell(period, column)
  local offset = row_offset(period) + HEADER_BYTES + column * CELL_BYTES
  local found = cells[offset]
  if not found then
    found = {read_at(PERIODS, offset, CELL, CELL_BYTES)}
    cells[offset] = found
  end
  return found
end

local function save_counts()
  for column, values in pairs(totals) do
    command('SETRANGE', TOTALS, column * TOTAL_BYTES, pack(TOTAL, unpack(values, 1, 10)))
  end
  for offset, values in pairs(cells) do
    command('SETRANGE', PERIODS, offset, pack(CELL, unpack(values, 1, 3)))
  end
end
