hone-profile 1

profile 26ac34c8d30a8445
  hot 65536
  function "multiply" 4c47aa1a1b89d970 1 256 1 65536 256 16777216 65536
end

profile 3826ddc9d3c415bb
  hot 65536
  function "main" 4c47aa1a1b89d970 1 256 1 65536 256 256 1
end
