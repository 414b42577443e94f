from mcp_tools.cli import main

main()
