-- Works in the tree as a user would, and writes what Neovim then shows to the file $SEEN, as JSON.
local seen = {}

local function await(what, get)
  local value
  assert(vim.wait(60000, function()
    value = get()
    return value ~= nil and value ~= false
  end, 20), 'waited in vain for ' .. what)
  return value
end

--- Opens a file, with the cursor on the last character of some text.
local function open(file, text)
  vim.cmd.edit(file)
  await('the server in ' .. file, function() return vim.lsp.get_clients({ bufnr = 0, name = 'pillarclass' })[1] end)
  vim.api.nvim_win_set_cursor(0, { 1, 0 })
  assert(vim.fn.search('\\V' .. text, 'ce') > 0, 'there is no ' .. text)
end

local function here()
  return vim.fn.expand('%:.') .. ':' .. vim.fn.line('.')
end

local function ask(method, params)
  local client = vim.lsp.get_clients({ bufnr = 0 })[1]
  local position = vim.lsp.util.make_position_params(0, client.offset_encoding)
  local answer = assert(client:request_sync(method, vim.tbl_extend('force', position, params or {}), 60000))
  assert(answer.err == nil, vim.inspect(answer.err))
  return answer.result
end

local function work()
  open('classes/app.yml', 'db:por')
  vim.lsp.buf.hover()
  local float = await('the hover', function() return vim.b.lsp_floating_preview end)
  seen.hover = table.concat(vim.api.nvim_buf_get_lines(vim.api.nvim_win_get_buf(float), 0, -1, true), '\n')
  vim.api.nvim_win_close(float, true)

  seen.completions = {}
  local completions = ask('textDocument/completion')
  for _, item in ipairs(completions.items or completions) do table.insert(seen.completions, item.label) end

  vim.cmd('substitute/db:port/db:prot/')
  local fault = await('a diagnostic', function() return vim.diagnostic.get(0)[1] end)
  local marked = vim.api.nvim_buf_get_text(0, fault.lnum, fault.col, fault.end_lnum, fault.end_col, {})
  seen.diagnostic = { code = fault.code, marked = marked[1] }
  vim.api.nvim_win_set_cursor(0, { fault.lnum + 1, fault.col })
  vim.lsp.buf.code_action({ apply = true, filter = function(action) return action.title:find('db:port') end })
  await('the quick fix', function() return #vim.diagnostic.get(0) == 0 end)

  open('states/app.sls', 'pillar.db.por')
  vim.lsp.buf.references()
  seen.references = vim.tbl_map(function(item)
    return vim.fn.fnamemodify(vim.fn.bufname(item.bufnr), ':.') .. ':' .. item.lnum
  end, await('the references', function() return #vim.fn.getqflist() > 0 and vim.fn.getqflist() end))
  vim.cmd.cclose()

  open('states/app.sls', 'pillar.db.por')
  vim.lsp.buf.rename('listen')
  await('the new key', function() return vim.fn.search('listen', 'n') > 0 end)

  open('nodes/a.yml', 'ap')
  vim.lsp.buf.definition()
  seen.definition = await('the definition', function() return vim.fn.expand('%:t') ~= 'a.yml' and here() end)

  open('nodes/a.yml', 'ap')
  vim.lsp.buf.rename('roles.shop')
  await('the new class', function() return vim.fn.search('roles.shop', 'n') > 0 end)
  vim.cmd.wall()
end

local ok, failure = xpcall(work, debug.traceback)
seen.failure = not ok and failure or nil
vim.fn.writefile({ vim.json.encode(seen) }, vim.env.SEEN)
vim.cmd('qall!')
